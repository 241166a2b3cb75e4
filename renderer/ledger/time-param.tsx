import { useRouteParams } from '../navigation/index.ts';
import { timeParam } from './use-filter.ts';

function localValue(time: string): string {
  const at = new Date(time);
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** A local time, to the minute, kept in the route. As the end of a range it includes the whole minute. */
export function TimeParam({ name, label, isEnd }: { name: string; label: string; isEnd?: boolean }) {
  const [params, setParams] = useRouteParams();
  const time = timeParam(params[name]);
  const change = (value: string) => {
    const at = new Date(value).getTime();
    // A year that is still being typed is before 1970.
    if (value === '' || at >= 0)
      setParams({ [name]: value === '' ? undefined : at + (isEnd ? 59_999 : 0) }, { replace: true });
  };
  return (
    <label className="row">
      <span className="muted">{label}</span>
      <input
        className="input"
        type="datetime-local"
        max="9999-12-31T23:59"
        value={time ? localValue(time) : ''}
        onChange={(event) => change(event.target.value)}
      />
    </label>
  );
}
