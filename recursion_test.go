package oribi

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestEndlessRecursionStops(t *testing.T) {
	const (
		byOnes  = "WITH RECURSIVE r(x) AS (SELECT 1::BIGINT UNION ALL SELECT x + 1 FROM r) "
		doubles = "WITH RECURSIVE r(x) AS (SELECT 1::BIGINT UNION ALL SELECT x FROM r, range(2)) "
		unseen  = "WITH RECURSIVE r(x) AS (FROM range(5000) UNION SELECT x + 5000 FROM r) "
	)
	for _, nodes := range []string{"1", "3"} {
		db := open(t, Options{Threads: 1, MemoryLimit: 8 << 20})
		must(t, db.Exec(t.Context(), "SET num_nodes = "+nodes))
		for _, query := range []string{doubles + "SELECT sum(x) FROM r", unseen + "SELECT sum(x) FROM r"} {
			err := db.Exec(t.Context(), query)
			if _, refused := errors.AsType[*MemoryError](err); !refused {
				t.Errorf("%s on %s nodes: got %v, want a MemoryError", query, nodes, err)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		err := db.Exec(ctx, byOnes+"SELECT sum(x) FROM r")
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("on %s nodes: got %v, want the context's error", nodes, err)
		}
	}
}
