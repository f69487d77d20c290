package operators

import (
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
)

type limit struct {
	pipeline.Stream
	node *plan.Limit
}
