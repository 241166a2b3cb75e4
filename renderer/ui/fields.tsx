import { Search } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import * as Aria from 'react-aria-components';
import { useShortcut } from './shortcuts.ts';

export interface FieldProps {
  label: string;
  /** Keeps the label for screen readers only. */
  hideLabel?: boolean;
  description?: ReactNode;
  error?: string;
  /** In pixels. Without it, the field is as wide as its place. */
  width?: number;
}

export function FieldParts({
  label,
  hideLabel,
  description,
  error,
  children,
}: FieldProps & { children: ReactNode }) {
  return (
    <>
      <Aria.Label className={hideLabel ? 'visually-hidden' : 'field-label'}>{label}</Aria.Label>
      {children}
      {description && (
        <Aria.Text slot="description" className="field-note">
          {description}
        </Aria.Text>
      )}
      {error && (
        <Aria.Text slot="errorMessage" className="field-error">
          {error}
        </Aria.Text>
      )}
    </>
  );
}

interface TextFieldProps extends FieldProps, Omit<Aria.TextFieldProps, 'children' | 'className'> {
  placeholder?: string;
  /** Makes it a text area of this height. */
  rows?: number;
  mono?: boolean;
}

/** Autocomplete is off, because a browser would store what was typed. */
export function TextField({
  label,
  hideLabel,
  description,
  error,
  width,
  placeholder,
  rows,
  mono,
  ...props
}: TextFieldProps) {
  const input = { className: mono ? 'input mono' : 'input', placeholder, dir: 'auto' };
  return (
    <Aria.TextField
      autoComplete="off"
      validationBehavior="aria"
      isInvalid={Boolean(error)}
      {...props}
      className="field"
      style={{ width }}
    >
      <FieldParts {...{ label, hideLabel, description, error }}>
        {rows ? <Aria.TextArea {...input} rows={rows} /> : <Aria.Input {...input} />}
      </FieldParts>
    </Aria.TextField>
  );
}

interface NumberFieldProps extends FieldProps, Omit<Aria.NumberFieldProps, 'children' | 'className'> {
  placeholder?: string;
}

/** An empty field is `NaN`. */
export function NumberField({
  label,
  hideLabel,
  description,
  error,
  width,
  placeholder,
  ...props
}: NumberFieldProps) {
  return (
    <Aria.NumberField
      validationBehavior="aria"
      isInvalid={Boolean(error)}
      {...props}
      className="field"
      style={{ width }}
    >
      <FieldParts {...{ label, hideLabel, description, error }}>
        <Aria.Input className="input" placeholder={placeholder} />
      </FieldParts>
    </Aria.NumberField>
  );
}

interface SearchFieldProps extends Omit<Aria.SearchFieldProps, 'children' | 'className'> {
  label: string;
  placeholder?: string;
}

/** "/" moves the focus to it, and Escape clears it. */
export function SearchField({ label, placeholder = label, ...props }: SearchFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  useShortcut('/', label, () => input.current?.select());
  return (
    <Aria.SearchField autoComplete="off" {...props} aria-label={label} className="search">
      <Search aria-hidden />
      <Aria.Input ref={input} className="input" placeholder={placeholder} />
    </Aria.SearchField>
  );
}

interface ToggleProps {
  isSelected: boolean;
  onChange: (isSelected: boolean) => void;
  isDisabled?: boolean;
  /** -1 for one in each row of a list that has a key of its own for it. */
  tabIndex?: number;
  /** Needed when there are no children. */
  'aria-label'?: string;
  children?: ReactNode;
}

function Toggle({ isSelected, onChange, isDisabled, children, ...props }: ToggleProps & { role?: 'switch' }) {
  return (
    <label className="toggle">
      <input
        {...props}
        type="checkbox"
        checked={isSelected}
        disabled={isDisabled}
        onChange={(event) => onChange(event.target.checked)}
      />
      {children}
    </label>
  );
}

export const Checkbox = (props: ToggleProps) => <Toggle {...props} />;

/** For a setting that takes effect at once. */
export const Switch = (props: ToggleProps) => (
  <Toggle {...props} role="switch" aria-checked={props.isSelected} />
);
