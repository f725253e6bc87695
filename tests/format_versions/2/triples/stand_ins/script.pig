REGISTER /opt/prod/geo.jar;
REGISTER /usr/lib/pig/piggybank.jar;
DEFINE known() RETURNS result {
    raw = LOAD 'db.people' USING org.apache.hive.hcatalog.pig.HCatLoader();
    adults = FILTER raw BY age >= 18;
    $result = FOREACH adults GENERATE name;
};
people = known();
visits = LOAD '/warehouse/visits' AS (name:chararray, n:int);
visits = FILTER visits BY n >= $LEAST;
visits = FOREACH (JOIN visits BY name, people BY name) GENERATE
    com.acme.Shout(org.apache.pig.piggybank.evaluation.string.Reverse(visits::name)), n;
STORE visits INTO 'db.visits' USING org.apache.hive.hcatalog.pig.HCatStorer();
late = LOAD '/warehouse/visits' AS (name:chararray, n:int);
late = LOAD '/warehouse/late' AS (n:int);
