/** Node 20 has no `Map.groupBy`. */
export function groupBy<Member>(members: Iterable<Member>, keyOf: (member: Member) => string) {
  const groups = new Map<string, [Member, ...Member[]]>();
  for (const member of members) {
    const key = keyOf(member);
    if (!groups.get(key)?.push(member)) groups.set(key, [member]);
  }
  return groups;
}
