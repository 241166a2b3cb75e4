import { Compass, X } from 'lucide-react';
import { useState } from 'react';
import { useStatus } from '../data/index.ts';
import { useGo } from '../navigation/index.ts';
import { Button, IconButton, toastError } from '../ui/index.ts';
import styles from './tour.module.css';
import { STOPS } from './tour-stops.ts';

/** A short way through the demo, offered only there. It stays in the sidebar, so the screen can be used. */
export function Tour() {
  const [position, setPosition] = useState(0);
  const [isOpen, setOpen] = useState(false);
  const go = useGo();
  const stop = STOPS[position];
  if (!useStatus()?.demo || !stop) return null;

  async function visit(next: number) {
    const place = await STOPS[next]?.place();
    setOpen(place !== undefined);
    setPosition(place ? next : 0);
    if (place) go({ ...place, params: { ...place.params, space: place.params?.space ?? '' } });
  }
  const visiting = (next: number) => () => visit(next).catch(toastError);

  if (!isOpen) {
    return (
      <Button icon={Compass} variant={position > 0 ? 'default' : 'primary'} onPress={visiting(position)}>
        {position > 0 ? 'Continue the tour' : 'Take the tour'}
      </Button>
    );
  }
  return (
    <section className={styles.card} aria-label="Tour">
      <div className="row">
        <span className="eyebrow grow">
          Tour · {position + 1} of {STOPS.length}
        </span>
        <IconButton label="Leave the tour" icon={X} onPress={() => setOpen(false)} />
      </div>
      <div aria-live="polite">
        <strong>{stop.title}</strong>
        <p>{stop.text}</p>
      </div>
      <div className={styles.buttons}>
        <Button small isDisabled={position === 0} onPress={visiting(position - 1)}>
          Previous
        </Button>
        <Button small autoFocus variant="primary" onPress={visiting(position + 1)}>
          {position + 1 < STOPS.length ? 'Next' : 'Finish'}
        </Button>
      </div>
    </section>
  );
}
