import { getMcpAddress } from '../../shared/api/agents.ts';
import type { OutputOf } from '../../shared/api/operation.ts';
import { useOperation } from '../data/index.ts';
import {
  Button,
  Callout,
  CodeBlock,
  createPreference,
  Dialog,
  QueryState,
  Section,
  Segmented,
  useCell,
} from '../ui/index.ts';

const transport = createPreference('transport', ['http', 'stdio']);
const TRANSPORTS = [
  { value: 'http', label: 'HTTP' },
  { value: 'stdio', label: 'stdio' },
] as const;

function settingsOf(
  { url, stdio }: OutputOf<typeof getMcpAddress>,
  over: 'http' | 'stdio',
  token: string,
): string {
  const memdesk =
    over === 'http'
      ? { type: 'http', url, headers: { Authorization: `Bearer ${token}` } }
      : { ...stdio, env: { ...stdio.env, MEMDESK_TOKEN: token } };
  return JSON.stringify({ mcpServers: { memdesk } }, null, 2);
}

function McpSettings({ token }: { token?: string }) {
  const address = useOperation(getMcpAddress, {});
  const over = useCell(transport);
  return (
    <Section
      title="MCP settings"
      actions={<Segmented label="Transport" options={TRANSPORTS} value={over} onChange={transport.set} />}
    >
      <QueryState query={address}>
        {(data) => (
          <CodeBlock label="MCP settings" nowrap text={settingsOf(data, over, token ?? 'YOUR_TOKEN')} />
        )}
      </QueryState>
      <p className="muted small">
        {token
          ? "Add this to your MCP client's settings file, and restart the client."
          : 'Put the token that you saved in place of YOUR_TOKEN. If it is lost, make a new one.'}
      </p>
    </Section>
  );
}

/** With a `token`, it is that token's one showing. */
export function ConnectAgentDialog({ token, onClose }: { token?: string; onClose: () => void }) {
  return (
    <Dialog
      title="Connect the agent"
      wide
      onClose={onClose}
      footer={
        <Button variant="primary" onPress={onClose}>
          Done
        </Button>
      }
    >
      {token && (
        <>
          <Callout tone="warning">
            Copy the token or the settings now. memdesk keeps only the token's hash, and can't show it again.
          </Callout>
          <Section title="Token">
            <CodeBlock label="token" text={token} />
          </Section>
        </>
      )}
      <McpSettings token={token} />
    </Dialog>
  );
}
