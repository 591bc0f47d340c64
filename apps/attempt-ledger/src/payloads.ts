// Each argument here is an SQL expression.

/** The rows of `events` with this id. There are several if it was accepted again after a fault, or after the retention. */
export function acceptances(organizationId: string, eventId: string): string {
  return `SELECT * FROM ledger.events
    WHERE organization_id || '/' || event_id = ${organizationId} || '/' || ${eventId} OFFSET 0`;
}

/** Rule L2: an event's payload from its own row, else as a failure or a miss kept it. No row if it is gone. */
export function payloadOf(organizationId: string, eventId: string, after: string): string {
  return `
    (SELECT accepted_at, event_type, body FROM (${acceptances(organizationId, eventId)}) event
     WHERE accepted_at > ${after} ORDER BY accepted_at DESC LIMIT 1)
    UNION ALL
    (SELECT NULL, event_type, body FROM ledger.kept_payloads kept
     WHERE organization_id = ${organizationId} AND event_id = ${eventId} AND kept_at > ${after}
       AND NOT coalesce((SELECT erased FROM ledger.deleted_endpoints WHERE id = kept.endpoint_id), false)
     ORDER BY period DESC LIMIT 1)
    LIMIT 1`;
}
