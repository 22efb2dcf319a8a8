import type { Outcome, StoredEvent } from '../../runtime/events.js';
import type { Job } from './job.js';

/** What a journal says about one job. It alone decides whether the job's command has been carried out. */
export class Ledger {
  last: StoredEvent | undefined;
  /** The command is in the journal. */
  isRecorded = false;
  /** Of the job's turn, once that is over. */
  outcome: Outcome | undefined;
  private turns = 0;
  private turn: number | undefined;

  constructor(private readonly job: Job) {
    if (job.order.type === 'cancel') this.turn = job.order.turn;
  }

  read(event: StoredEvent): void {
    if (event.seq <= (this.last?.seq ?? 0)) return;
    this.last = event;
    if (event.type === 'turn_started') this.turns++;
    if (event.type === 'turn_finished' && this.turns === this.turn) this.outcome = event.outcome;
    if (!this.records(event)) return;
    this.isRecorded = true;
    this.turn = this.turns;
  }

  private records(event: StoredEvent): boolean {
    return (event.type === 'turn_started' || event.type === 'approval_answered') && event.key === this.job.id;
  }
}
