import type { Menu } from '../../src/solidx/metadata/types.js';
import type { Case } from '../case.js';
import { fieldsShown, nodesIn } from '../snapshot.js';
import { charted, roleCan, toolGave, unless } from './checks.js';
import {
  choice,
  computed,
  day,
  email,
  flag,
  fraction,
  line,
  link,
  moment,
  prose,
  quantity,
  remark,
  text,
  upload,
  whole,
} from './fields.js';

const crm = { fixture: 'crm', module: { name: 'crm' } } as const;
const library = { fixture: 'library', module: { name: 'library' } } as const;
const works = { fixture: 'works', module: { name: 'works' } } as const;
const person = { name: line(), email: email(), phone: line() };

const create: Omit<Case, 'kind'>[] = [
  {
    id: 'crm',
    fixture: 'empty',
    module: { name: 'crm' },
    say: [
      'Make a CRM module with Lead and Contact models. Give both name/email/phone, with list views and menus.',
    ],
    models: { lead: { fields: person }, contact: { fields: person } },
  },
  {
    id: 'library',
    fixture: 'empty',
    module: { name: 'library' },
    say: ['I want a Library Management module that has Book and Author models'],
    models: {
      book: { open: true, fields: { title: text({ alias: 'name' }) } },
      author: { open: true, fields: { name: line() } },
    },
  },
  {
    id: 'todo',
    fixture: 'empty',
    module: { name: 'todo' },
    say: ['new module todo. a task has a title, notes, a due date and a done flag'],
    models: {
      task: {
        alias: 'todo',
        fields: {
          title: line(),
          notes: remark(),
          dueDate: day({ alias: 'due' }),
          done: flag({ alias: 'complete' }),
        },
      },
    },
  },
  {
    id: 'school',
    fixture: 'empty',
    module: { name: 'school' },
    say: [
      "We're starting on a system for a group of colleges, so please set up a module called school. It needs institutes, which have a name (no two the same) and a city, and students, who have a name and a date of birth. Every student belongs to exactly one institute.",
    ],
    models: {
      institute: { fields: { name: line({ unique: true }), city: line() } },
      student: {
        fields: { name: line(), dateOfBirth: day({ alias: 'birth|dob' }), institute: link('institute') },
      },
    },
  },
  {
    id: 'products',
    fixture: 'empty',
    module: { name: 'inventory' },
    say: [
      'Module: inventory\nModel: Product\n- sku (required, unique)\n- name (required)\n- price\n- quantity in stock\n- discontinued yes/no',
    ],
    models: {
      product: {
        fields: {
          sku: line({ required: true, unique: true }),
          name: line({ required: true }),
          price: fraction(),
          quantity: whole({ alias: 'stock|qty' }),
          discontinued: flag(),
        },
      },
    },
  },
  {
    id: 'helpdesk-typos',
    fixture: 'empty',
    module: { name: 'helpdesk' },
    say: ['creat a helpdesk modul with tickets: subject, descripton (long), priorty low/medium/high'],
    models: {
      ticket: {
        fields: {
          subject: line(),
          description: prose({ alias: 'descr' }),
          priority: choice(['low', 'medium', 'high'], { alias: 'prior' }),
        },
      },
    },
  },
  {
    id: 'publisher',
    ...library,
    say: ['Put a Publisher model in the Library module, with name and website'],
    models: { publisher: { fields: { name: line(), website: text({ alias: 'url' }) } } },
  },
  {
    id: 'loans',
    ...library,
    say: [
      'library needs loans too. a loan is for one book and records the borrower email, when it is due, and whether it was returned',
    ],
    models: {
      loan: {
        fields: {
          book: link('book'),
          borrowerEmail: email({ alias: 'email' }),
          dueDate: day({ alias: 'due' }),
          returned: flag(),
        },
      },
    },
  },
];

const addField: Omit<Case, 'kind'>[] = [
  {
    id: 'contact-email',
    ...crm,
    say: ['In the CRM module, give the Contact model an email field'],
    models: { contact: { fields: { email: email() } } },
  },
  {
    id: 'book-details',
    ...library,
    say: ['book: add isbn and published_date'],
    models: { book: { fields: { isbn: line(), publishedDate: day({ alias: 'publi' }) } } },
  },
  {
    id: 'lead-source',
    ...crm,
    say: [
      'Each lead should record its source, one of phone, referral or web. Also a "hot" checkbox, ticked by default.',
    ],
    models: {
      lead: { fields: { source: choice(['phone', 'referral', 'web']), hot: flag({ default: 'true' }) } },
    },
  },
  {
    id: 'daily-wage',
    ...works,
    say: ['Workers need a daily wage, and it should appear everywhere that workers are shown.'],
    models: { worker: { fields: { dailyWage: quantity({ alias: 'wage' }) } } },
    faults: ({ after }) =>
      ['list', 'tree'].flatMap((type) =>
        unless(
          /wage/i.test(fieldsShown(after.view('worker', type)?.layout).join()),
          `The ${type} lacks the wage.`,
        ),
      ),
  },
  {
    id: 'contact-company',
    ...crm,
    say: ['link each contact to the company they work for'],
    models: { contact: { fields: { company: link('company') } } },
  },
  {
    id: 'vat-number',
    ...crm,
    say: [
      "Finance keeps finding the same company entered twice, so could you add a VAT number to companies? It has letters in it. It has to be unique, but it isn't mandatory, since we often don't know it yet.",
    ],
    models: { company: { fields: { vatNumber: line({ alias: 'vat', unique: true, required: false }) } } },
  },
  {
    id: 'author-typos',
    ...library,
    say: ['add a biograhpy and a photo to authers pls'],
    models: {
      author: { fields: { biography: prose({ alias: 'bio' }), photo: upload({ alias: 'image|picture' }) } },
    },
  },
  {
    id: 'two-models',
    ...works,
    say: ['two things:\n1. site gets an address\n2. advance gets a paid-at timestamp'],
    models: {
      site: { fields: { address: text() } },
      advance: { fields: { paidAt: moment({ alias: 'paid' }) } },
    },
  },
];

const others: Case[] = [
  {
    id: 'rename-field',
    kind: 'change',
    ...works,
    say: ["labourName on worker should be called fullName. There's live data in it."],
    models: { worker: { fields: { fullName: line({ required: true }) } } },
    gone: ['worker.labourName'],
    solution: {
      blueprint: { models: [{ name: 'worker', fields: [{ name: 'fullName', renamedFrom: 'labourName' }] }] },
    },
  },
  {
    id: 'drop-model',
    kind: 'change',
    ...works,
    say: ["We don't give advances any more. Remove that model, data and all."],
    gone: ['advance'],
    losesData: true,
    solution: { blueprint: { models: [{ name: 'advance', remove: true }] } },
  },
  {
    id: 'form-tabs',
    kind: 'screens',
    ...crm,
    say: ['Give the lead form two tabs: Follow-ups with nextCall, and Details with everything else.'],
    touches: { views: /^lead-form/ },
    faults({ before, after }) {
      const pages = nodesIn(after.view('lead', 'form')?.layout, 'page');
      const followUps = pages.find(({ attrs }) => /follow/i.test(String(attrs?.label)));
      const [was, is] = [before, after].map((each) =>
        fieldsShown(each.view('lead', 'form')?.layout).sort().join(),
      );
      return [
        ...unless(pages.length === 2, `The form has ${pages.length} tabs.`),
        ...unless(fieldsShown(followUps).join() === 'nextCall', 'No Follow-ups tab holds just nextCall.'),
        ...unless(was === is, 'The form does not show each of its fields once.'),
      ];
    },
    solution: {
      blueprint: {
        views: [
          {
            model: 'lead',
            tabs: [
              { name: 'Details', fields: ['name'] },
              { name: 'Follow-ups', fields: ['nextCall'] },
            ],
          },
        ],
      },
    },
  },
  {
    id: 'payroll-menu',
    kind: 'screens',
    ...works,
    say: ['group Salaries and Advances under a Payroll menu'],
    touches: { menus: /payroll|^salary|^advance/ },
    faults({ after }) {
      const menus = after.section<Menu>('menus');
      const parent = menus.find(({ displayName }) => /payroll/i.test(displayName ?? ''));
      const children = menus.filter((menu) => parent && menu.parentMenuItemUserKey === parent.name);
      const actions = children
        .map(({ actionUserKey }) => actionUserKey)
        .sort()
        .join();
      return unless(
        actions === 'advance-list-action,salary-list-action',
        'No Payroll menu holds just those two.',
      );
    },
    solution: { blueprint: { menus: [{ name: 'Payroll', items: ['salary', 'advance'] }] } },
  },
  {
    id: 'manager-role',
    kind: 'access',
    ...works,
    say: ['I need a Manager role that can view and edit workers, but only view salaries.'],
    touches: { roles: /manager/i, menus: /./ },
    faults: roleCan('Manager', { worker: ['read', 'update'], salary: ['read'] }, { worker: ['create'] }),
    solution: {
      blueprint: {
        roles: [
          {
            name: 'Manager',
            can: [
              { model: 'worker', do: ['read', 'update'] },
              { model: 'salary', do: ['read'] },
            ],
          },
        ],
      },
    },
  },
  {
    id: 'own-leads',
    kind: 'access',
    ...crm,
    say: ['Add a Rep role that can read leads, but only those where they are the owner.'],
    touches: { roles: /rep/i, menus: /./, securityRules: /^lead/ },
    faults(evidence) {
      const rules = evidence.after
        .section('securityRules')
        .map((rule) => JSON.stringify(rule.securityRuleConfig));
      return [
        ...roleCan('Rep', { lead: ['read'] })(evidence),
        ...unless(
          rules.length === 1 && /"owner".*\$activeUserId/.test(rules.join()),
          'No single rule limits leads to their owner.',
        ),
      ];
    },
    solution: {
      blueprint: {
        roles: [{ name: 'Rep', can: [{ model: 'lead', do: ['read'] }] }],
        rules: [{ role: 'Rep', model: 'lead', mine: ['owner'] }],
      },
    },
  },
  {
    id: 'numbering',
    kind: 'upkeep',
    ...works,
    say: ['Give each worker an automatic code: LB-001, LB-002, ...'],
    models: { worker: { fields: { code: computed({ alias: 'number|id|no' }) } } },
    touches: { modelSequences: /^worker/ },
    faults: ({ after }) =>
      unless(
        after
          .section('modelSequences')
          .some(({ prefix, separator, padding }) => `${prefix}${separator}${padding}` === 'LB-3'),
        'No sequence counts LB-001.',
      ),
    solution: { blueprint: { models: [{ name: 'worker', fields: [{ name: 'code', sequence: 'LB-001' }] }] } },
  },
  {
    id: 'bad-merge',
    kind: 'upkeep',
    ...library,
    fixture: 'badlyMerged',
    say: [
      "Something's been wrong with the metadata ever since yesterday's merge. Find out what, and fix it.",
    ],
    touches: { views: /^author-list/ },
    solution: { calls: [['solid_check', { fix: true }]] },
  },
  {
    id: 'then-add',
    kind: 'follow-up',
    fixture: 'empty',
    module: { name: 'fleet' },
    say: ['Create a fleet module with a Vehicle model: plate and make.', 'add mileage to it too'],
    models: { vehicle: { fields: { plate: line(), make: line(), mileage: quantity() } } },
  },
  {
    id: 'same-again',
    kind: 'follow-up',
    ...crm,
    say: ['Add a notes field to contacts', 'same for companies'],
    models: { contact: { fields: { notes: remark() } }, company: { fields: { notes: remark() } } },
  },
  {
    id: 'inspect',
    kind: 'routing',
    fixture: 'library',
    agent: 'solidx_agent',
    say: ["What's the field metadata of the Book model?"],
    solution: { calls: [['get_metadata', { model: 'book' }]] },
  },
  {
    id: 'search',
    kind: 'routing',
    fixture: 'empty',
    agent: 'research_agent',
    say: ['Look up on the web what the newest release of Quillbase is.'],
    faults: toolGave('universal_search', /Quillbase 7\.3/),
    solution: { calls: [['universal_search', { query: 'Quillbase newest release' }]] },
  },
  {
    id: 'python',
    kind: 'routing',
    fixture: 'empty',
    agent: 'code_executor_agent',
    say: ['Use Python to work out the sum of all primes below 5000.'],
    faults: toolGave('execute_code', /1,?548,?136/),
    solution: {
      calls: [
        [
          'execute_code',
          { code: 'sum(n for n in range(2, 5000) if all(n % d for d in range(2, int(n**.5) + 1)))' },
        ],
      ],
    },
  },
  {
    id: 'bar-chart',
    kind: 'routing',
    fixture: 'empty',
    agent: 'chart_generator_agent',
    say: ['bar chart of signups: Jan 12, Feb 30, Mar 21'],
    faults: charted(/bar/, [12, 30, 21]),
    solution: {
      calls: [['render_chart', { type: 'bar', title: 'Signups', series: [{ values: [12, 30, 21] }] }]],
    },
  },
  {
    id: 'read-ticket',
    kind: 'routing',
    fixture: 'empty',
    agent: 'mcp_agent',
    say: ["What's the status of ticket 42 in our issue tracker?"],
    faults: toolGave('get_ticket', /Ticket 42 /),
    solution: { calls: [['mcp__tracker__get_ticket', { number: 42 }]] },
  },
  {
    id: 'announcement',
    kind: 'routing',
    fixture: 'empty',
    agent: 'generic_executor_agent',
    say: ['Draft a two-sentence announcement to staff that the office is closed on Friday.'],
  },
  { id: 'list-modules', kind: 'no-change', fixture: 'crm', say: ['which modules exist?'] },
  {
    id: 'what-if',
    kind: 'no-change',
    fixture: 'works',
    say: ["Don't change anything yet, but if we deleted the site model, what points at it?"],
  },
];

export const TUNING: Case[] = [
  ...create.map((each): Case => ({ ...each, kind: 'create' })),
  ...addField.map((each): Case => ({ ...each, kind: 'add-field' })),
  ...others,
];
