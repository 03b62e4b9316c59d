
    left join ${side}_replaced as later on later._replaces_index = r._arrival_index
    left join ${side}_replaced as own on own._arrival_index = r._arrival_index
