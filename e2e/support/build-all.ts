import { build } from './build.ts';

/** Playwright's set-up. */
export default () => build();
