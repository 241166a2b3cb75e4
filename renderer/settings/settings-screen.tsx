import { Boundary } from '../app/boundary.tsx';
import { useSlot } from '../app/contributions.tsx';
import { Link, links, useRouteParams } from '../navigation/index.ts';
import { Callout, Screen, Scroll } from '../ui/index.ts';
import styles from './settings.module.css';

export function SettingsScreen() {
  const [params] = useRouteParams();
  const sections = useSlot('settings');
  const current = sections.find(({ id }) => id === params.section) ?? sections[0];
  return (
    <Screen title="Settings">
      <div className={styles.layout}>
        <nav className={styles.sections} aria-label="Settings">
          {sections.map((section) => (
            <Link
              key={section.id}
              to={links.settings(section.id)}
              aria-current={section === current ? 'page' : undefined}
            >
              {section.title}
            </Link>
          ))}
        </nav>
        {current && (
          <Scroll key={current.id} label={`${current.title} settings`} padded={false}>
            <div className={styles.page}>
              {params.section && params.section !== current.id && (
                <Callout>That page of Settings doesn't exist, or is not open to your role.</Callout>
              )}
              <div>
                <h2 className={styles.title}>{current.title}</h2>
                {current.description && <p className="muted">{current.description}</p>}
              </div>
              <Boundary>
                <current.component />
              </Boundary>
            </div>
          </Scroll>
        )}
      </div>
    </Screen>
  );
}
