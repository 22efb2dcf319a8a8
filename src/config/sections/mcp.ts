import * as z from 'zod';

export const mcpSchema = z.looseObject({});
