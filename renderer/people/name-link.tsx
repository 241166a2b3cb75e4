import type { Named } from '../../shared/api/fields.ts';
import { Link, placeOf } from '../navigation/index.ts';
import { UserLine } from '../ui/index.ts';
import styles from './people.module.css';

/** A person, agent, space or session on one line, which is cut to fit its cell. */
export function NameLink({ id, name }: Named) {
  const place = placeOf(id);
  const line = <UserLine text={name} />;
  return <span className={styles.name}>{place ? <Link to={place}>{line}</Link> : line}</span>;
}
