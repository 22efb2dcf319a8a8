import * as z from 'zod';

export const storeSchema = z.looseObject({});
