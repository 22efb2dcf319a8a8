import * as z from 'zod';

export const telemetrySchema = z.looseObject({});
