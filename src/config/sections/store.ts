import * as z from 'zod';

export const storeSchema = z.looseObject({});

export type StoreSettings = z.output<typeof storeSchema>;
