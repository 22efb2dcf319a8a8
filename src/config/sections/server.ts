import * as z from 'zod';

export const serverSchema = z.looseObject({});
