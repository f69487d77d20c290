package oribi

import "testing"

// BenchmarkSmallStatements measures what a statement costs besides its rows.
func BenchmarkSmallStatements(b *testing.B) {
	db, err := Open(Options{})
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	err = db.Exec(b.Context(), `
		CREATE TABLE l AS SELECT range AS id, 'name ' || range AS name FROM range(100);
		CREATE TABLE r AS SELECT range AS id, range % 7 AS amount FROM range(100);
		CREATE TABLE log (id BIGINT, text STRING)`)
	if err != nil {
		b.Fatal(err)
	}
	for name, statement := range map[string]string{
		"constant": "SELECT 1",
		"join":     "SELECT name, amount FROM l JOIN r USING (id)",
		"insert":   "INSERT INTO log VALUES (1, 'one')",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				result, err := db.Query(b.Context(), statement)
				if err != nil {
					b.Fatal(err)
				}
				for result.Next() {
					continue
				}
				if result.Release(); result.Err() != nil {
					b.Fatal(result.Err())
				}
			}
		})
	}
}
