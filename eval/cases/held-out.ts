// Whoever tunes prompts, schemas or errors must not read these: they show whether the tuning carries over.
import type { Case } from '../case.js';
import { charted, roleCan, toolGave, unless } from './checks.js';
import {
  choice,
  day,
  email,
  flag,
  fraction,
  line,
  link,
  moment,
  prose,
  remark,
  text,
  whole,
} from './fields.js';

export const HELD_OUT: Case[] = [
  {
    id: 'expenses',
    kind: 'create',
    fixture: 'empty',
    module: { name: 'finance' },
    say: ['finance module w/ an Expense model - title, amount, date, category (travel, meals, equipment)'],
    models: {
      expense: {
        fields: {
          title: line(),
          amount: fraction(),
          date: day(),
          category: choice(['travel', 'meals', 'equipment']),
        },
      },
    },
  },
  {
    id: 'clinic',
    kind: 'create',
    fixture: 'empty',
    module: { name: 'clinic' },
    say: [
      "My sister runs a small practice and I'd like to get her off paper. Could you build a clinic module? Patients have a name, which is mandatory, and an email. An appointment is for one patient, and has a start date and time, and a reason.",
    ],
    models: {
      patient: { fields: { name: line({ required: true }), email: email() } },
      appointment: {
        fields: {
          patient: link('patient'),
          reason: remark(),
          startsAt: moment({ alias: 'start|date|time' }),
        },
      },
    },
  },
  {
    id: 'blog',
    kind: 'create',
    fixture: 'empty',
    module: { name: 'blog' },
    say: [
      'Create module "blog":\n* Post: title, body, published (bool)\n* Tag: name (unique)\n* posts and tags are many-to-many',
    ],
    models: {
      post: {
        fields: { title: line(), body: prose(), published: flag(), tags: link('tag', { many: true }) },
      },
      tag: { fields: { name: line({ unique: true }) } },
    },
  },
  {
    id: 'suppliers-typos',
    kind: 'create',
    fixture: 'works',
    module: { name: 'works' },
    say: ['add a suplier model to works with name, phone numbr and emial'],
    models: {
      supplier: {
        alias: 'suplier',
        fields: { name: line(), phone: line(), email: email({ alias: 'emial' }) },
      },
    },
  },
  {
    id: 'page-count',
    kind: 'add-field',
    fixture: 'library',
    module: { name: 'library' },
    say: ['books need a page count'],
    models: { book: { fields: { pageCount: whole({ alias: 'page' }) } } },
  },
  {
    id: 'trade',
    kind: 'add-field',
    fixture: 'works',
    module: { name: 'works' },
    say: [
      "On the worker model I'd like a dropdown for their trade. The options are mason, carpenter and helper, and most are helpers so make that the default.",
    ],
    models: {
      worker: { fields: { trade: choice(['mason', 'carpenter', 'helper'], { default: 'helper' }) } },
    },
  },
  {
    id: 'advance-worker',
    kind: 'add-field',
    fixture: 'works',
    module: { name: 'works' },
    say: ['an advance shuold point to the worker who took it'],
    models: { advance: { fields: { worker: link('worker') } } },
  },
  {
    id: 'lead-list',
    kind: 'add-field',
    fixture: 'crm',
    module: { name: 'crm' },
    say: ['New fields for Lead:\n- budget (money)\n- closing date\n- reference code, unique'],
    models: {
      lead: {
        fields: {
          budget: fraction(),
          closingDate: day({ alias: 'clos' }),
          referenceCode: line({ alias: 'ref|code', unique: true }),
        },
      },
    },
  },
  {
    id: 'more-stages',
    kind: 'change',
    fixture: 'crm',
    module: { name: 'crm' },
    say: ['a lead\'s stage can also be "lost"'],
    models: {
      lead: {
        fields: {
          stage: choice(['new', 'contacted', 'won', 'lost'], {
            default: 'new',
            required: false,
            unique: false,
          }),
        },
      },
    },
    edited: ['lead.stage'],
  },
  {
    id: 'board',
    kind: 'screens',
    fixture: 'crm',
    module: { name: 'crm' },
    say: ["I'd like to see leads on a kanban board, a column for each stage."],
    touches: { views: /^lead-.*kanban/, actions: /^lead-.*kanban/, menus: /^lead-.*kanban/ },
    faults: ({ after }) =>
      unless(
        after.view('lead', 'kanban')?.layout?.attrs?.groupBy === 'stage',
        'No board groups leads by stage.',
      ),
    solution: { blueprint: { views: [{ model: 'lead', groupBy: 'stage' }] } },
  },
  {
    id: 'volunteer-role',
    kind: 'access',
    fixture: 'library',
    module: { name: 'library' },
    say: ['new role Volunteer: may look at books and authors and add books. no editing, no deleting'],
    touches: { roles: /volunteer/i, menus: /./ },
    faults: roleCan('Volunteer', { book: ['read', 'create'], author: ['read'] }),
    solution: {
      blueprint: {
        roles: [
          {
            name: 'Volunteer',
            can: [
              { model: 'book', do: ['read', 'create'] },
              { model: 'author', do: ['read'] },
            ],
          },
        ],
      },
    },
  },
  {
    id: 'from-sheet',
    kind: 'upkeep',
    fixture: 'works',
    module: { name: 'works' },
    files: { 'machines.csv': 'Name,Bought on,Price\nMixer,2024-03-18,1250.50\nCrane,2025-11-27,88000.75\n' },
    say: ["Add a machine model to works with the columns of machines.csv. Don't load the rows."],
    models: { machine: { fields: { name: text(), boughtOn: day({ alias: 'bought' }), price: fraction() } } },
  },
  {
    id: 'then-constrain',
    kind: 'follow-up',
    fixture: 'library',
    module: { name: 'library' },
    say: ['add a shelf code to books', 'oh, and it has to be unique'],
    models: { book: { fields: { shelfCode: line({ alias: 'shelf', unique: true }) } } },
  },
  {
    id: 'read-page',
    kind: 'routing',
    fixture: 'empty',
    agent: 'research_agent',
    say: ['Summarise {site}/upgrading for me'],
    faults: toolGave('read_webpage', /reindex/),
    solution: { calls: [['read_webpage', { url: '{site}/upgrading' }]] },
  },
  {
    id: 'line-chart',
    kind: 'routing',
    fixture: 'empty',
    agent: 'chart_generator_agent',
    say: ['Response times this week were 180, 220, 205 and 340 ms. Can I see that as a line graph?'],
    faults: charted(/line/, [180, 220, 205, 340]),
    solution: {
      calls: [
        [
          'render_chart',
          { type: 'line', title: 'Response times', series: [{ values: [180, 220, 205, 340] }] },
        ],
      ],
    },
  },
  {
    id: 'file-ticket',
    kind: 'routing',
    fixture: 'empty',
    agent: 'mcp_agent',
    say: ['File a ticket in the tracker: the export button is broken'],
    faults: toolGave('create_ticket', /export/i),
    solution: { calls: [['mcp__tracker__create_ticket', { title: 'Export button is broken' }]] },
  },
  { id: 'already-there', kind: 'no-change', fixture: 'crm', say: ['Do contacts have a phone field?'] },
];
