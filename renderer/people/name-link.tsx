import type { Named } from '../../shared/api/fields.ts';
import { Link, placeOf } from '../navigation/index.ts';
import { UserLine } from '../ui/index.ts';
import styles from './people.module.css';

/**
 * A person, agent, space or session on one line, which is cut to fit its cell. Give `tabIndex` in a row whose
 * detail repeats the link, so that Tab leaves the list at once.
 */
export function NameLink({ id, name, tabIndex }: Named & { tabIndex?: -1 }) {
  const place = placeOf(id);
  const line = <UserLine text={name} />;
  return (
    <span className={styles.name}>
      {place ? (
        <Link to={place} tabIndex={tabIndex}>
          {line}
        </Link>
      ) : (
        line
      )}
    </span>
  );
}
