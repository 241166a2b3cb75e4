import { useRouteParams } from '../navigation/index.ts';
import { fromField, timeParam, toField } from './times.ts';

/** A local time, to the minute, kept in the route. */
export function TimeParam({ name, label, isEnd }: { name: string; label: string; isEnd?: boolean }) {
  const [params, setParams] = useRouteParams();
  function change(value: string) {
    const at = fromField(value, { isEnd });
    if (value === '' || at !== undefined) setParams({ [name]: at }, { replace: true });
  }
  return (
    <label className="row">
      <span className="muted numeric">{label}</span>
      <input
        className="input"
        type="datetime-local"
        max="9999-12-31T23:59"
        title={timeParam(params[name])?.replace(/T(\d\d:\d\d).*/, ' $1 UTC')}
        value={toField(params[name])}
        onChange={(event) => change(event.target.value)}
      />
    </label>
  );
}
