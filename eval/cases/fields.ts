import type { FieldType } from '../../src/solidx/metadata/types.js';
import type { WantedField } from '../case.js';

type Demands = Omit<WantedField, 'types'>;

function anyOf(...types: FieldType[]): (demands?: Demands) => WantedField {
  return (demands) => ({ types, ...demands });
}

export const line = anyOf('shortText');
export const text = anyOf('shortText', 'longText');
export const prose = anyOf('longText', 'richText');
export const remark = anyOf('longText', 'richText', 'shortText');
export const email = anyOf('email');
export const whole = anyOf('int', 'bigint');
export const fraction = anyOf('decimal');
export const quantity = anyOf('decimal', 'int');
export const flag = anyOf('boolean');
export const day = anyOf('date', 'datetime');
export const moment = anyOf('datetime');
export const upload = anyOf('mediaSingle');
export const computed = anyOf('computed');

export function choice(values: string[], demands?: Demands): WantedField {
  return { types: ['selectionStatic'], values, ...demands };
}

export function link(to: string, demands?: Demands): WantedField {
  return { types: ['relation'], to, ...demands };
}
