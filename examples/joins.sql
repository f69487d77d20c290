-- A tour of Oribi's joins:  go run ./cmd/oribi examples/joins.sql

-- A million bicycle trips between 400 stations in 5 districts.
CREATE TABLE districts (id INTEGER PRIMARY KEY, name STRING NOT NULL);
INSERT INTO districts VALUES (0, 'Harbour'), (1, 'Old Town'), (2, 'University'), (3, 'Hills'), (4, 'Airport');

CREATE TABLE stations AS
SELECT range AS id, 'Station ' || range AS name, range % 4 AS district_id FROM range(400);

CREATE TABLE trips AS
SELECT range * 7919 % 397 AS station_id,
       DATE '2026-01-01' + CAST(range % 365 AS INTEGER) AS day,
       CAST(1 + range % 23 * 0.25 AS DECIMAL(5, 2)) AS fare
FROM range(1000000);

COMPUTE STATS districts;
COMPUTE STATS stations;
COMPUTE STATS trips;

CREATE VIEW harbour_takings AS
SELECT s.name, count(*) AS trips, sum(t.fare) AS takings
FROM districts d
JOIN stations s ON s.district_id = d.id
JOIN trips t ON t.station_id = s.id
WHERE d.name = 'Harbour' AND t.day >= DATE '2026-07-01'
GROUP BY s.name;

-- However the joins are written, the large table streams through hash tables of the small
-- ones. Runtime filters (RF) drop most trips in the scan, before they reach a join.
EXPLAIN SELECT * FROM harbour_takings;
SELECT * FROM harbour_takings ORDER BY takings DESC, name LIMIT 3;

-- An outer join keeps the district that has no station.
SELECT d.name, count(s.id) AS stations
FROM districts d LEFT JOIN stations s ON s.district_id = d.id
GROUP BY d.name ORDER BY d.name;

-- An anti join finds the stations that nobody used.
SELECT s.name FROM stations s LEFT ANTI JOIN trips t ON t.station_id = s.id ORDER BY s.name;

-- On several nodes, each join broadcasts its small side or partitions both, whichever costs less.
SET num_nodes = 4;
EXPLAIN SELECT count(*) FROM trips t JOIN stations s ON t.station_id = s.id;
