import { config } from 'zod';

// Zod tries `new Function` as it builds a schema, which the page's security policy reports as a violation.
config({ jitless: true });
