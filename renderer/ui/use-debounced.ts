import { useEffect, useState } from 'react';

/** `value`, once it has stopped changing: for a search that runs as one types. */
export function useDebounced<Value>(value: Value, delay = 40): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delay);
    return () => clearTimeout(timer);
  }, [value, delay]);
  return settled;
}
