import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import * as Aria from 'react-aria-components';
import { FieldParts, type FieldProps } from './fields.tsx';
import { formatNumber } from './format.ts';
import { revealHidden } from './reveal-hidden.ts';
import { Tag } from './tag.tsx';

export interface Option<Value extends string> {
  readonly value: Value;
  readonly label: string;
}

interface Choice<Value extends string, Item = Option<Value>> {
  label: string;
  options: readonly Item[];
  value: Value | undefined;
  onChange: (value: Value) => void;
}

function choose<Value extends string>({ options, onChange }: Choice<Value>, key: unknown): void {
  const option = options.find(({ value }) => value === key);
  if (option) onChange(option.value);
}

export function Select<Value extends string>(
  props: Choice<Value> & FieldProps & { placeholder?: string; isDisabled?: boolean },
) {
  const { options, value, width, placeholder = 'Choose', isDisabled } = props;
  return (
    <Aria.Select
      className="field"
      style={{ width }}
      value={value ?? null}
      onChange={(key) => choose(props, key)}
      placeholder={placeholder}
      isDisabled={isDisabled}
    >
      <FieldParts {...props}>
        <Aria.Button className="input select-button">
          <Aria.SelectValue className="truncate">
            {({ selectedText }) => revealHidden(selectedText) || placeholder}
          </Aria.SelectValue>
          <ChevronDown aria-hidden />
        </Aria.Button>
      </FieldParts>
      <Aria.Popover className="popover" offset={4}>
        <Aria.ListBox className="options">
          {options.map((option) => (
            <Aria.ListBoxItem
              key={option.value}
              id={option.value}
              textValue={option.label}
              className="option"
            >
              <bdi className="grow truncate">{revealHidden(option.label)}</bdi>
              {option.value === value && <Check aria-hidden />}
            </Aria.ListBoxItem>
          ))}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.Select>
  );
}

/** Two to four short options, all in view. */
export function Segmented<Value extends string>(props: Choice<Value>) {
  return (
    <Aria.ToggleButtonGroup
      className="segmented"
      aria-label={props.label}
      disallowEmptySelection
      selectedKeys={props.value === undefined ? [] : [props.value]}
      onSelectionChange={([key]) => choose(props, key)}
    >
      {props.options.map(({ value, label }) => (
        <Aria.ToggleButton key={value} id={value} className="segment">
          {label}
        </Aria.ToggleButton>
      ))}
    </Aria.ToggleButtonGroup>
  );
}

/** `children` is the content of the chosen tab. */
export function Tabs<Value extends string>(
  props: Choice<Value, Option<Value> & { count?: number }> & { value: Value; children: ReactNode },
) {
  return (
    <Aria.Tabs
      className="fill"
      selectedKey={props.value}
      onSelectionChange={(key) => key !== props.value && choose(props, key)}
    >
      <Aria.TabList className="tab-list" aria-label={props.label}>
        {props.options.map(({ value, label, count }) => (
          <Aria.Tab key={value} id={value} className="tab">
            {label}
            {count !== undefined && <Tag>{formatNumber(count)}</Tag>}
          </Aria.Tab>
        ))}
      </Aria.TabList>
      <Aria.TabPanel key={props.value} id={props.value} className="fill">
        {props.children}
      </Aria.TabPanel>
    </Aria.Tabs>
  );
}

export interface MenuItem {
  /** Defaults to the label. */
  readonly key?: string;
  readonly label: string;
  readonly icon?: LucideIcon;
  readonly danger?: boolean;
  readonly isChosen?: boolean;
  readonly isDisabled?: boolean;
  readonly onAction: () => void;
}

/** `children` is the button that opens it. Items that are `false` are left out. */
export function Menu({ items, children }: { items: readonly (MenuItem | false)[]; children: ReactNode }) {
  const shown = items.filter((item) => item !== false);
  return (
    <Aria.MenuTrigger>
      {children}
      <Aria.Popover className="popover" offset={4}>
        <Aria.Menu className="options">
          {shown.map(({ key, label, icon: Icon, danger, isChosen, ...item }) => (
            <Aria.MenuItem
              key={key ?? label}
              {...item}
              textValue={label}
              className="option"
              data-danger={danger || undefined}
            >
              {Icon && <Icon aria-hidden />}
              <bdi className="grow truncate">{revealHidden(label)}</bdi>
              {isChosen && <Check aria-hidden />}
            </Aria.MenuItem>
          ))}
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  );
}
