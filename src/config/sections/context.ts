import * as z from 'zod';

export const contextSchema = z.looseObject({});
