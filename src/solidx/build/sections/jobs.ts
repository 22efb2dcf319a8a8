import { CronExpressionParser } from 'cron-parser';
import { messageOf } from '../../../runtime/errors.js';
import type { JobSpec } from '../../blueprint/automation.js';
import type { Blueprint } from '../../blueprint/schema.js';
import type { Module } from '../../metadata/catalog.js';
import { words } from '../../metadata/core.js';
import { className } from '../../metadata/naming.js';
import { FREQUENCIES } from '../../metadata/vocabulary.js';
import { assign, type Draft } from '../draft.js';
import { addEntry, findEntry } from '../lookup.js';

const DAYS = words('sunday monday tuesday wednesday thursday friday saturday');
const DAY_SETS: Record<string, number[]> = { weekdays: [1, 2, 3, 4, 5], weekends: [0, 6] };
const MINUTES_A_DAY = 24 * 60;

export function buildJobs(draft: Draft, module: Module, { jobs = [] }: Blueprint): void {
  for (const spec of jobs) {
    const place = `job ${spec.name}`;
    const existing = findEntry(draft, module, 'scheduledJobs', spec.name, 'scheduleName');
    if (spec.remove) {
      if (!existing?.isActive) continue;
      existing.isActive = false;
      draft.note(`The ${place} stays in the file, switched off: one that only left it would go on running.`);
      continue;
    }
    const ways = [spec.at, spec.every, spec.cron].filter(Boolean).length;
    if (ways > 1 || (ways === 0 && !existing) || (!spec.at && (spec.days || spec.timeZone))) {
      draft.fault(place, 'Give one of `at` (with `days` and `timeZone`), `every` and `cron`.');
      continue;
    }
    const job =
      existing ??
      addEntry(module.document, 'scheduledJobs', {
        scheduleName: spec.name,
        job: `${className(spec.name).replace(/Job$/, '')}Job`,
        moduleUserKey: module.name,
        isActive: true,
      });
    if (!existing && spec.active !== false)
      draft.note(`SolidX runs a new job once as soon as it starts, and on schedule after that.`);
    assign(job, { job: spec.provider, isActive: spec.active });
    if (spec.every) {
      const every = draft.choose(
        place,
        spec.every,
        Object.keys(FREQUENCIES) as (keyof typeof FREQUENCIES)[],
        {
          hourly: 'hour',
          daily: 'day',
          weekly: 'week',
          monthly: 'month',
        },
      );
      assign(job, {
        frequency: every && FREQUENCIES[every],
        cronExpression: job.cronExpression ? null : undefined,
      });
    } else if (ways > 0) {
      const cronExpression = spec.cron ? checkedCron(draft, place, spec.cron) : cronAt(draft, place, spec);
      assign(job, { frequency: 'Custom', cronExpression });
    }
  }
}

function checkedCron(draft: Draft, place: string, given: string): string | undefined {
  const parts = words(given);
  try {
    if (parts.length !== 5) throw new Error(`It has ${parts.length} parts`);
    CronExpressionParser.parse(given, { tz: 'UTC' }).next();
    return parts.join(' ');
  } catch (error) {
    return draft.fault(
      place,
      `"${given}" is not a schedule (${messageOf(error)}). Write five parts, such as "0 8 * * 1-5".`,
    );
  }
}

function cronAt(
  draft: Draft,
  place: string,
  { at = '', days = [], timeZone = 'UTC' }: JobSpec,
): string | undefined {
  const [, hour, minute = '0', half] = /^(\d\d?)(?::([0-5]\d))? ?([ap]m)?$/i.exec(at.trim()) ?? [];
  if (!hour || Number(hour) > (half ? 12 : 23))
    return draft.fault(place, `"${at}" is not a time of day, such as 08:00.`);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const utc = hours * 60 + Number(minute) - standardOffset(draft, place, timeZone);
  const dayShift = Math.floor(utc / MINUTES_A_DAY);
  const time = utc - dayShift * MINUTES_A_DAY;

  const numbers = days.flatMap((word) => {
    const full =
      DAYS.find((day) => word.length > 2 && day.startsWith(word.toLowerCase().replace(/s$/, ''))) ??
      word.toLowerCase();
    const day = draft.choose(place, full, [...Object.keys(DAY_SETS), ...DAYS]);
    return day ? (DAY_SETS[day] ?? DAYS.indexOf(day)) : [];
  });
  const shifted = [...new Set(numbers.map((day) => (day + dayShift + 7) % 7))].sort().join(',');
  return `${time % 60} ${Math.floor(time / 60)} * * ${shifted.replace(/^1,2,3,4,5$/, '1-5') || '*'}`;
}

/** Minutes ahead of UTC, outside summer time. */
function standardOffset(draft: Draft, place: string, timeZone: string): number {
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
    const offsets = [0, 6].map((month) => {
      const [, sign = '+', hours = 0, minutes = 0] =
        /GMT([+-])(\d+):(\d+)/.exec(format.format(Date.UTC(new Date().getFullYear(), month))) ?? [];
      return (Number(hours) * 60 + Number(minutes)) * (sign === '+' ? 1 : -1);
    });
    if (offsets[0] !== offsets[1])
      draft.note(`SolidX schedules in UTC, so the ${place} runs an hour later in summer time.`);
    return Math.min(...offsets);
  } catch {
    return draft.fault(place, `"${timeZone}" is not a time zone. Give one such as Europe/Paris.`) ?? 0;
  }
}
