-- Pairs of messages with nearly the same body, whatever their headers and signatures.
-- It stores each message's id, their similarity, and where each lies, as path#position.
--   INPUT: message files, Maildirs, mboxes or tar archives of them, or a folder of any of those
--   SIMILARITY: the least share of their three-word phrases that two bodies have in common, from 0.04 to 1
--   BUCKET: of more messages than this that are all alike, each is paired with only some of the others
%default PIGKIT '.'
%default INPUT '$PIGKIT/scripts/samples/reposts.mbox'
%default SIMILARITY 0.8
%default BUCKET 100

REGISTER '$PIGKIT/pigkit.jar';
REGISTER '$PIGKIT/udfs/eval.py' USING python3 AS ev;
REGISTER '$PIGKIT/udfs/similarity.py' USING python3 AS sim;

loaded = LOAD '$INPUT' USING org.pigkit.Loader('loaders/mail.py');
-- A signature is a line of two hyphens, and at most 12 more lines that end the message.
messages = FOREACH loaded GENERATE
    CONCAT(path, '#', (chararray) position) AS place, message_id,
    REPLACE(body, '(?dm)^-- ?\\n(?:.*+\\n?+){0,12}+\\s*+\\z', '') AS text;

-- Only messages that share a bucket are compared.
banded = FOREACH messages GENERATE
    place, FLATTEN(sim.minhash_bands(sim.minhash(ev.word_ngrams(text, 3)), $SIMILARITY));
paired = FOREACH (GROUP banded BY bucket) GENERATE FLATTEN(sim.bucket_pairs(banded.place, $BUCKET));
candidates = DISTINCT paired;

-- A JOIN holds its first relation's rows of a key in memory, so the messages come first.
halves = FOREACH (JOIN messages BY place, candidates BY first) GENERATE
    first, second, message_id AS first_id, text AS first_text;
compared = FOREACH (JOIN messages BY place, halves BY second) GENERATE
    first_id, message_id AS second_id,
    sim.jaccard(ev.word_ngrams(first_text, 3), ev.word_ngrams(text, 3)) AS similarity,
    first AS first_place, second AS second_place;
pairs = FILTER compared BY similarity >= $SIMILARITY;

STORE pairs INTO '$OUTPUT';
