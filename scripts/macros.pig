/*
 * Macros for everyday jobs. Their own aliases and fields start with pigkit_, since Pig would take a field
 * that is named like one of a macro's aliases for that alias.
 *
 * They group by group_key, since Pig's own GROUP can send equal keys to different reducers. TOP(1, ...) then
 * takes the key's value from one of the group's rows, and works on the combiner.
 */
REGISTER '$PIGKIT/pigkit.jar';
DEFINE pigkit_group_key org.pigkit.Udf('$PIGKIT/pigkit/library/grouping.py', 'group_key');

/**
 * The newest row for each key, on the combiner. Write a key of several fields as `'(a, b)'`.
 *
 * Of rows with the same time, the one that sorts last wins, so every run gives the same rows. The relation
 * needs a schema.
 *
 * Null and empty: a null time is older than any other; null is a key like any other.
 *
 * Example:
 *     prices = LOAD 'prices' AS (item:chararray, day:int, price:double);
 *     -- (tea,2,3.5)
 *     -- (tea,1,3.0)
 *     -- (jam,1,2.0)
 *     latest = newest_per_key(prices, item, day);
 *     -- (jam,1,2.0)
 *     -- (tea,2,3.5)
 */
DEFINE newest_per_key(rows, key, time) RETURNS newest {
    DEFINE pigkit_max_row org.pigkit.Aggregate('$PIGKIT/udfs/algebraic.py', 'max_row');
    -- The row's own fields come first, as the key may give their positions.
    -- max_row skips nulls, but not a tuple that holds one.
    pigkit_timed = FOREACH $rows GENERATE *, TOTUPLE($time) AS pigkit_time, TOTUPLE(*) AS pigkit_row;
    pigkit_keys = GROUP pigkit_timed BY pigkit_group_key($key);
    pigkit_winners = FOREACH pigkit_keys GENERATE
        pigkit_max_row(pigkit_timed.(pigkit_time, pigkit_row)) AS pigkit_winner;
    pigkit_rows = FOREACH pigkit_winners GENERATE pigkit_winner.pigkit_row AS pigkit_row;
    $newest = FOREACH pigkit_rows GENERATE FLATTEN(pigkit_row);
};

-- Each distinct row, its copies in the two relations together, and by how many copies `after` is ahead.
DEFINE pigkit_gains(before, after) RETURNS gains {
    pigkit_before = FOREACH $before GENERATE -1L AS pigkit_sign, *;
    pigkit_after = FOREACH $after GENERATE 1L AS pigkit_sign, *;
    -- UNION brings each field to one type, but not those inside a tuple.
    pigkit_fields = UNION pigkit_before, pigkit_after;
    -- This is TOTUPLE($1 ..), which Pig cannot parse in a macro.
    pigkit_boxed = FOREACH pigkit_fields GENERATE TOBAG(TOTUPLE(*)) AS pigkit_box, (long) $0 AS pigkit_sign;
    pigkit_both = FOREACH pigkit_boxed {
        pigkit_unsigned = FOREACH pigkit_box GENERATE $1 ..;
        pigkit_packed = FOREACH pigkit_unsigned GENERATE TOTUPLE(*);
        GENERATE FLATTEN(pigkit_packed) AS pigkit_row, pigkit_sign;
    };
    pigkit_alike = GROUP pigkit_both BY pigkit_group_key(pigkit_row);
    pigkit_totals = FOREACH pigkit_alike GENERATE
        FLATTEN(TOP(1, 1, pigkit_both)),
        COUNT_STAR(pigkit_both) AS pigkit_copies, SUM(pigkit_both.pigkit_sign) AS pigkit_gain;
    $gains = FOREACH pigkit_totals GENERATE pigkit_row AS pigkit_row, pigkit_copies, pigkit_gain;
};

/**
 * The rows by which two relations with the same fields differ, on the combiner.
 *
 * Each row follows two fields. `change` is `removed` or `added`, and `copies` is how many more of that
 * row one relation has than the other. Fields are matched by position, and take one type as in UNION.
 *
 * Null and empty: null fields are equal; equal relations give no rows.
 *
 * Example:
 *     monday = LOAD 'monday' AS (item:chararray, price:double);
 *     -- (tea,3.0)
 *     -- (jam,2.0)
 *     tuesday = LOAD 'tuesday' AS (item:chararray, price:double);
 *     -- (tea,3.5)
 *     -- (jam,2.0)
 *     changes = diff_rows(monday, tuesday);
 *     -- (added,1,tea,3.5)
 *     -- (removed,1,tea,3.0)
 */
DEFINE diff_rows(before, after) RETURNS changes {
    pigkit_net = pigkit_gains($before, $after);
    pigkit_changed = FILTER pigkit_net BY pigkit_gain != 0;
    $changes = FOREACH pigkit_changed GENERATE
        (pigkit_gain > 0 ? 'added' : 'removed') AS change, ABS(pigkit_gain) AS copies, FLATTEN(pigkit_row);
};

/**
 * The keys whose rows differ between two relations: `change`, `key`, and the bags `before` and `after`.
 *
 * The bags hold the rows that differ. `change` is `added` or `removed` if only one relation has the key,
 * and otherwise `changed`. Write a key of several fields as `'(a, b)'`.
 *
 * Null and empty: null is a key like any other; equal relations give no rows.
 *
 * Example:
 *     monday = LOAD 'monday' AS (item:chararray, price:double);
 *     -- (tea,3.0)
 *     -- (jam,2.0)
 *     tuesday = LOAD 'tuesday' AS (item:chararray, price:double);
 *     -- (tea,3.5)
 *     changes = diff_by_key(monday, tuesday, item);
 *     -- (changed,tea,{(tea,3.0)},{(tea,3.5)})
 *     -- (removed,jam,{(jam,2.0)},{})
 */
DEFINE diff_by_key(before, after, key) RETURNS changes {
    pigkit_net = pigkit_gains($before, $after);
    -- The row's own fields come first, as the key may give their positions.
    pigkit_flat = FOREACH pigkit_net GENERATE FLATTEN(pigkit_row), pigkit_row, pigkit_copies, pigkit_gain;
    pigkit_fields = FOREACH pigkit_flat GENERATE $key AS pigkit_key, pigkit_row, pigkit_copies, pigkit_gain;
    pigkit_keys = GROUP pigkit_fields BY pigkit_group_key(pigkit_key);
    pigkit_sides = FOREACH pigkit_keys {
        pigkit_lost = FILTER pigkit_fields BY pigkit_gain < 0;
        pigkit_won = FILTER pigkit_fields BY pigkit_gain > 0;
        pigkit_old = FOREACH pigkit_lost GENERATE FLATTEN(pigkit_row);
        pigkit_new = FOREACH pigkit_won GENERATE FLATTEN(pigkit_row);
        pigkit_any = LIMIT pigkit_fields 1;
        GENERATE FLATTEN(pigkit_any.pigkit_key) AS key, pigkit_old AS before, pigkit_new AS after,
            SUM(pigkit_fields.pigkit_copies) AS pigkit_all, SUM(pigkit_fields.pigkit_gain) AS pigkit_ahead;
    };
    pigkit_changed = FILTER pigkit_sides BY NOT (IsEmpty(before) AND IsEmpty(after));
    $changes = FOREACH pigkit_changed GENERATE
        (pigkit_ahead == pigkit_all ? 'added' : (pigkit_ahead == -pigkit_all ? 'removed' : 'changed')) AS change,
        key, before, after;
};

/**
 * How telling each term is of each document: rows of `document, term, count, tf, idf, tf_idf`.
 *
 * `rows` has a row for each use of a term. `tf` is the term's share of the document's terms, and `idf` is
 * the natural logarithm of the number of documents over the number that have the term.
 *
 * Null and empty: rows with a null document or term are skipped; a term in every document scores 0.
 *
 * Example:
 *     uses = LOAD 'uses' AS (post:int, word:chararray);
 *     -- (1,the)
 *     -- (1,pig)
 *     -- (2,the)
 *     scores = tf_idf(uses, post, word);
 *     -- (1,pig,1,0.5,0.6931471805599453,0.34657359027997264)
 *     -- (1,the,1,0.5,0.0,0.0)
 *     -- (2,the,1,1.0,0.0,0.0)
 */
DEFINE tf_idf(rows, document, term) RETURNS scores {
    pigkit_all_uses = FOREACH $rows GENERATE $document AS document, $term AS term;
    pigkit_uses = FILTER pigkit_all_uses BY document IS NOT NULL AND term IS NOT NULL;
    pigkit_by_use = GROUP pigkit_uses BY (pigkit_group_key(document), pigkit_group_key(term));
    -- The pair stays in its bag until the end, since each FLATTEN makes Tez plan ten times the reducers.
    pigkit_counts = FOREACH pigkit_by_use GENERATE
        group.$0 AS pigkit_document, group.$1 AS pigkit_term,
        TOP(1, 0, pigkit_uses) AS pigkit_pair, COUNT_STAR(pigkit_uses) AS count;

    pigkit_by_document = GROUP pigkit_counts BY pigkit_document;
    pigkit_documents = FOREACH pigkit_by_document GENERATE pigkit_counts, SUM(pigkit_counts.count) AS pigkit_length;
    pigkit_shares = FOREACH pigkit_documents GENERATE
        FLATTEN(pigkit_counts.(pigkit_term, pigkit_pair, count)) AS (pigkit_term, pigkit_pair, count), pigkit_length;
    pigkit_ones = FOREACH pigkit_documents GENERATE 1;  -- pragma: no mutate
    pigkit_corpus = GROUP pigkit_ones ALL;
    pigkit_size = FOREACH pigkit_corpus GENERATE COUNT_STAR(pigkit_ones) AS pigkit_total;  -- pragma: no mutate

    pigkit_by_term = GROUP pigkit_shares BY pigkit_term;
    pigkit_weighted = FOREACH pigkit_by_term GENERATE
        FLATTEN(pigkit_shares.(pigkit_pair, count, pigkit_length)) AS (pigkit_pair, count, pigkit_length),
        LOG((double) pigkit_size.pigkit_total / COUNT_STAR(pigkit_shares)) AS idf;
    $scores = FOREACH pigkit_weighted GENERATE
        FLATTEN(pigkit_pair) AS (document, term),
        count, (double) count / pigkit_length AS tf, idf, idf * count / pigkit_length AS tf_idf;
};

/**
 * A random `rate` of the rows of each stratum, rounded up, so that no stratum goes missing.
 *
 * The same `seed` gives the same rows for any split and order of the input. Equal rows are drawn apart.
 * One stratum's sample must fit in memory. Write a stratum of several fields as `'(a, b)'`.
 *
 * Null and empty: null is a stratum like any other; no rows give no rows.
 *
 * Example:
 *     users = LOAD 'users' AS (id:int, plan:chararray);
 *     -- (1,free)
 *     -- (2,free)
 *     -- (3,free)
 *     -- (4,paid)
 *     drawn = stratified_sample(users, plan, 0.5, 7);
 *     sizes = FOREACH (GROUP drawn BY plan) GENERATE group, COUNT(drawn);
 *     -- (free,2)
 *     -- (paid,1)
 */
DEFINE stratified_sample(rows, stratum, rate, seed) RETURNS drawn {
    DEFINE pigkit_enumerate org.pigkit.Udf('$PIGKIT/udfs/bags.py', 'bag_enumerate');
    DEFINE pigkit_md5 org.pigkit.Udf('$PIGKIT/udfs/eval.py', 'md5');
    pigkit_packed = FOREACH $rows GENERATE TOTUPLE($stratum) AS pigkit_stratum, TOTUPLE(*) AS pigkit_row;
    -- Rows that would hash alike are numbered, so that each gets a hash of its own.
    pigkit_alike = GROUP pigkit_packed BY pigkit_md5(pigkit_row);
    pigkit_copies = FOREACH pigkit_alike {
        pigkit_sorted = ORDER pigkit_packed BY pigkit_row;
        GENERATE FLATTEN(pigkit_enumerate(pigkit_sorted));
    };
    pigkit_hashed = FOREACH pigkit_copies GENERATE
        pigkit_stratum, pigkit_row, pigkit_md5(TOTUPLE('$seed', pigkit_row, i)) AS pigkit_hash;
    pigkit_strata = GROUP pigkit_hashed BY pigkit_group_key(pigkit_stratum);
    -- The first factor is there as 0.07 * 100 is a little more than 7. FLATTEN keeps Pig from merging this
    -- step with the next and trying TOP on the combiner, where it fails unless its count is a constant.
    pigkit_sized = FOREACH pigkit_strata GENERATE
        FLATTEN(group), pigkit_hashed, (int) CEIL((1 - 1e-14) * $rate * COUNT_STAR(pigkit_hashed)) AS pigkit_quota;
    pigkit_drawn = FOREACH pigkit_sized GENERATE FLATTEN(TOP(pigkit_quota, 2, pigkit_hashed));
    pigkit_rows = FOREACH pigkit_drawn GENERATE pigkit_row AS pigkit_row;
    $drawn = FOREACH pigkit_rows GENERATE FLATTEN(pigkit_row);
};
