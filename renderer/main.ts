import './styles/index.css';
import { config } from 'zod';

// As it builds a schema, Zod tries `new Function`, which the page's security policy reports as a
// violation. A static import could build one before this line runs.
config({ jitless: true });
void import('./start.tsx');
