streams:
  events:
    id: event_id
    time: event_time
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer}
  sized_events:
    time: event_time
    columns:
      {event_id: text, event_time: timestamp, activity_id: text, amount: integer, is_large: {compute: amount > 50}}
  orders:
    id: event_id
    time: event_time
    changes: {version: revision}
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer, revision: integer}
  captured:
    id: event_id
    time: event_time
    changes: {version: updated_at, deleted: gone}
    capture: {table: edited, cursor: updated_at, overlap: 1m}
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer, updated_at: timestamp, gone: boolean}
  shuffled:
    id: event_id
    time: event_time
    arrival: arrived
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer, arrived: timestamp}
  evens:
    time: event_time
    arrival: arrived
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer, arrived: timestamp}
  odds:
    time: event_time
    arrival: arrived
    columns: {event_id: text, event_time: timestamp, activity_id: text, amount: integer, arrived: timestamp}
dimensions:
  activities:
    key: [activity_id]
    valid_from: valid_from
    valid_to: valid_to
    columns: {activity_id: text, valid_from: timestamp, valid_to: timestamp, city: text}
pipelines:
  by_city:
    from: events
    dedup: false # the peers do none either
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true
  by_city_shuffled:
    from: shuffled
    dedup: false
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true

  by_city_deduplicated:
    from: events
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true
  by_city_amended:
    from: orders
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true
  by_city_amended_forever:
    from: orders
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: tumbling, size: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: forever}
    finish: true
  sessions:
    from: events
    dedup: false
    watermark: {delay: 30s}
    window: {type: session, gap: 30s}
    group_by: [activity_id]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true
  sliding:
    from: events
    dedup: false
    watermark: {delay: 30s}
    lookups: [{dimension: activities, select: [city]}]
    window: {type: sliding, size: 10m, slide: 1m}
    group_by: [city]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: 1h}
    finish: true
  joined:
    from: evens
    watermark: {delay: 30s}
    join: {stream: odds, match: [activity_id], between: [-1m, 1m], select: {other_id: event_id}}
    late: {allowed: 1h}
    finish: true

  # Each of these holds one kind of state that grows with the input.
  ids_forever: {from: events}
  large_dimension: {from: events, dedup: false, lookups: [{dimension: activities, select: [city]}]}
  windows_forever:
    from: events
    dedup: false
    watermark: {delay: 30s}
    window: {type: tumbling, size: 1m}
    group_by: [activity_id]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: forever}
    finish: true
  sessions_forever:
    from: events
    dedup: false
    watermark: {delay: 30s}
    window: {type: session, gap: 30s}
    group_by: [activity_id]
    aggregates: {n: count, total: sum(amount)}
    late: {allowed: forever}
    finish: true
  joined_forever:
    from: evens
    watermark: {delay: 30s}
    join: {stream: odds, match: [activity_id], between: [-1m, 1m], select: {other_id: event_id}}
    late: {allowed: forever}
    finish: true
