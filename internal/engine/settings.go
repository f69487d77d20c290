package engine

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/joinorder"
	"github.com/oribi-db/oribi/vector"
)

const (
	maxThreads   = 1024
	maxNodes     = 128
	maxBatchSize = 8192
)

// settings are what SET changes. None can raise a limit that the host set: threads
// counts workers, which still share the database's pool.
type settings struct {
	planner.Options
	threads   int
	batchSize int
	zone      string
	nullOrder bind.NullOrder
}

func defaultSettings(threads int, memoryLimit int64) settings {
	return settings{
		Options: planner.Options{JoinOrder: joinorder.Cost, RuntimeFilters: true, Nodes: 1, MemoryLimit: memoryLimit},
		threads: threads, batchSize: vector.DefaultBatchSize, zone: "UTC",
	}
}

// A setting reads and writes one field of a settings as text.
type setting struct {
	name string
	get  func() string
	set  func(text string) error
}

func (s *settings) list(db *Database) []setting {
	return []setting{
		countSetting("batch_size", &s.batchSize, 1, maxBatchSize),
		choiceSetting("default_null_order", &s.nullOrder,
			[]string{"nulls_last_on_asc_first_on_desc", "nulls_first_on_asc_last_on_desc", "nulls_first", "nulls_last"},
			bind.NullsHigh, bind.NullsLow, bind.NullsFirst, bind.NullsLast),
		choiceSetting("join_order", &s.JoinOrder, []string{"cost", "greedy", "written"}, joinorder.Cost, joinorder.Greedy, joinorder.Written),
		countSetting("join_order_seed", &s.JoinOrderSeed, 0, math.MaxInt32),
		choiceSetting("join_strategy", &s.Strategy, []string{"cost", "broadcast", "partitioned"}, plan.Local, plan.Broadcast, plan.Partitioned),
		memorySetting(&s.MemoryLimit, db.budget.Limit()),
		countSetting("num_nodes", &s.Nodes, 1, maxNodes),
		choiceSetting("runtime_filters", &s.RuntimeFilters, []string{"on", "off", "true", "false"}, true, false, true, false),
		countSetting("threads", &s.threads, 1, maxThreads),
		zoneSetting(&s.zone),
	}
}

func (s *settings) apply(db *Database, set *sql.Set) error {
	var names []string
	for i, setting := range s.list(db) {
		if names = append(names, setting.name); !strings.EqualFold(setting.name, set.Name.Name) {
			continue
		}
		value := set.Value
		if set.Reset {
			value = db.defaults.list(db)[i].get()
		}
		if err := setting.set(value); err != nil {
			return sql.Errorf(set.Name.Pos, "%v", err)
		}
		return nil
	}
	return sql.Unknown("setting", set.Name, names)
}

func countSetting(name string, field *int, least, most int) setting {
	return setting{name, func() string { return strconv.Itoa(*field) }, func(text string) error {
		count, err := strconv.Atoi(text)
		if err != nil || count < least || count > most {
			return fmt.Errorf("%s must be a whole number from %d to %d, not %q", name, least, most, text)
		}
		*field = count
		return nil
	}}
}

func choiceSetting[T comparable](name string, field *T, words []string, values ...T) setting {
	return setting{name, func() string { return words[slices.Index(values, *field)] }, func(text string) error {
		i, last := slices.Index(words, strings.ToLower(text)), len(words)-1
		if i < 0 {
			return fmt.Errorf("%s must be %s or %s, not %q", name, strings.Join(words[:last], ", "), words[last], text)
		}
		*field = values[i]
		return nil
	}}
}

func memorySetting(field *int64, most int64) setting {
	return setting{"memory_limit", func() string { return strconv.FormatInt(*field, 10) }, func(text string) error {
		size, err := ParseBytes(text)
		if err != nil {
			return fmt.Errorf("memory_limit: %w", err)
		}
		if size > most {
			return fmt.Errorf("memory_limit %s is above the database's limit of %d bytes", text, most)
		}
		*field = size
		return nil
	}}
}

func zoneSetting(field *string) setting {
	return setting{"timezone", func() string { return *field }, func(text string) error {
		_, err := calendar.LoadZone(text)
		if err == nil {
			*field = text
		}
		return err
	}}
}
