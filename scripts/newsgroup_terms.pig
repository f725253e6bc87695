-- Each newsgroup's most telling terms: rows of newsgroup, term and TF-IDF, with a newsgroup as one document.
-- A message counts once in each group that its Newsgroups header names, however many copies there are.
--   INPUT: message files, Maildirs, mboxes or tar archives of them, or a folder of any of those
--   TERMS: how many for each newsgroup
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/news.mbox'
%default TERMS 10

-- With this on, Pig on Tez fails when several reducers read a scalar, as those of tf_idf do.
SET pig.tez.grace.parallelism false;

IMPORT '$PIGKIT/scripts/macros.pig';
DEFINE word_tokens org.pigkit.python3.Udf('$PIGKIT/udfs/eval.py', 'word_tokens');

messages = LOAD '$INPUT' USING org.pigkit.Loader('$PIGKIT/loaders/mail.py');
copies = FOREACH messages GENERATE
    FLATTEN(newsgroups) AS newsgroup,
    (message_id IS NULL ? CONCAT('p', path, '#', (chararray) position) : CONCAT('i', message_id)) AS id,
    body;
posts = newest_per_key(copies, '(newsgroup, id)', id);

uses = FOREACH posts GENERATE newsgroup, FLATTEN(word_tokens(body)) AS word;
-- Numbers and single ASCII letters tell nothing.
terms = FILTER uses BY NOT (word MATCHES '\\p{N}+|[a-z]');
scores = tf_idf(terms, newsgroup, word);

telling = FILTER scores BY tf_idf > 0;
best = FOREACH (GROUP telling BY document) {
    in_order = ORDER telling BY tf_idf DESC, term;
    first = LIMIT in_order $TERMS;
    GENERATE FLATTEN(first.(document, term, tf_idf)) AS (newsgroup, term, tf_idf);
};
ranked = ORDER best BY newsgroup, tf_idf DESC, term;

STORE ranked INTO '$OUTPUT';
