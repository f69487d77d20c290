package scan

import (
	"math"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

const (
	// piecesPerWorker is how many pieces it takes for workers to finish at about the same time.
	piecesPerWorker = 4
	// minPieceRows is the size below which a piece is not worth waking a thread for.
	minPieceRows = 4 * vector.DefaultBatchSize
	// minEncodedRows is the least piece of an encoded table, unless a worker would otherwise have none.
	// The parts of a morsel may lie on one page, which each of their workers then decompresses.
	minEncodedRows = 256 << 10
)

// A share is the run of a table's pieces that one node reads. A piece is a morsel,
// or a part of one if the table has too few morsels to keep every worker busy.
type share struct {
	first, pieces int
	parts         int // of each morsel
	morselRows    int // on average
}

func shareOf(table source.Table, config pipeline.Config) share {
	morsels, nodes := table.Morsels(), max(config.Nodes, 1)
	s := share{parts: 1}
	if workers := config.Threads * nodes; morsels > 0 && workers > 1 && table.Rows() > 0 {
		s.morselRows = int(table.Rows() / int64(morsels))
		forWorkers := min(divideUp(piecesPerWorker*workers, morsels), s.morselRows/minPieceRows)
		if _, encoded := table.(source.Encoded); encoded {
			forWorkers = min(forWorkers, max(workers/morsels, s.morselRows/minEncodedRows))
		}
		s.parts = max(forWorkers, divideUp(nodes, morsels))
	}
	s.first = morsels * s.parts * config.Node / nodes
	s.pieces = morsels*s.parts*(config.Node+1)/nodes - s.first
	return s
}

func divideUp(a, b int) int { return (a + b - 1) / b }

// piece returns the morsel of one of the share's pieces, and its rows there, which may lie past the morsel's end.
func (s share) piece(i int) (morsel, start, end int) {
	morsel, part := (s.first+i)/s.parts, (s.first+i)%s.parts
	if part == s.parts-1 {
		return morsel, s.startOf(part), math.MaxInt
	}
	return morsel, s.startOf(part), s.startOf(part + 1)
}

func (s share) startOf(part int) int {
	start := s.morselRows * part / s.parts
	if s.morselRows/s.parts >= minPieceRows {
		return start - start%vector.DefaultBatchSize
	}
	return start
}
