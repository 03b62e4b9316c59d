    union all
    select ${lookup_name}, _seq, _arrived_at, to_jsonb(_version)
    from (select ${shown_columns}, _arrived_at, _seq
          from ${dimension_table}
          where _seq in (select ${side}_version_seq from blamed)) as _version
