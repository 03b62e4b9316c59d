streams:
  orders:
    id: id
    time: at
    arrival: got
    source: till
    columns: {id: text, till: text, shop: text, buyer: text, amount: decimal, extra: json, at: timestamp, got: timestamp}
  payments:
    time: at
    arrival: got
    columns: {id: text, paid: decimal, at: timestamp, got: timestamp}
  visits:
    id: visit_id
    time: at
    capture: {table: public.visits, cursor: visit_id, overlap: 2}
    columns: {visit_id: integer, shop: text, at: timestamp}
  counts:
    time: day
    arrival: day
    zone: CET
    columns: {day: date, heads: integer}
dimensions:
  shops:
    key: [shop]
    valid_from: since
    columns: {shop: text, city: text, status: text, since: timestamp}
  buyers:
    key: [buyer]
    deleted: gone
    capture: {table: public.buyers}
    columns: {buyer: text, tier: text, gone: boolean}
  cities:
    key: [city]
    valid_from: since
    valid_to: until
    columns: {city: text, tax: decimal, since: timestamp, until: timestamp}
pipelines:
  takings:
    from: orders
    watermark: {delay: 5s}
    lookups:
      - {dimension: shops, select: [city, status]}
      - {dimension: buyers, name: previous_owner, select: [tier]}
    derive: {gross: with_tax(amount)}
    where: status = 'open'
    require: {positive: amount > 0}
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(gross), x_seq: max(amount)}
    late: {allowed: 1m}
    checks: {modest: {kind: sql, severity: block, query: 'select * from tm_takings.windows where total > 5000'}}
  sliding:
    from: orders
    window: {type: sliding, size: 2m, slide: 1m}
    aggregates: {buyers: count_distinct(buyer), middle: 'percentile(amount, 0.5)', ids: list(id), mean: avg(amount)}
    late: {allowed: 0s, after: backfill}
  sessions:
    from: orders
    window: {type: session, gap: 40s}
    group_by: [buyer]
    aggregates: {opened: first(amount), closed: last(amount), exact: avg_exact(amount), least: min(amount)}
    late: {allowed: 2m}
  monthly:
    from: counts
    window: {type: calendar, unit: month, zone: Europe/Berlin}
    aggregates: {heads: sum(heads)}
    late: {allowed: forever}
  paid:
    from: orders
    join: {stream: payments, match: [id], between: [0s, 2m], type: full, select: [paid]}
    late: {allowed: 30s}
  sorted:
    from: orders
    watermark: {delay: 30s}
    derive: {channel: "extra ->> 'channel'"}
    sort: true
  visited:
    from: visits
    lookups: [{dimension: shops, select: [city], history: as_known, missing: reject}]
  taxed:
    from: shops
    lookups: [{dimension: cities, select: [tax]}]
