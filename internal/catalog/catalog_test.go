package catalog

import (
	"context"
	"errors"
	"testing"

	"github.com/oribi-db/oribi/internal/source"
)

type counted struct {
	source.Table
	references int
}

func (c *counted) Retain()  { c.references++ }
func (c *counted) Release() { c.references-- }

func put(t *testing.T, c *Catalog, name string) *counted {
	update, err := c.Update(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	defer update.End()
	data := &counted{references: 1}
	update.Put(&Entry{Name: name, Data: data})
	return data
}

func TestSnapshotShowsOneMoment(t *testing.T) {
	c := New()
	old, unused := put(t, c, "Orders"), put(t, c, "unused")
	snapshot := c.Snapshot()
	current := put(t, c, "orders")
	put(t, c, "later")
	if snapshot.Lookup("ORDERS").Data != old || snapshot.Lookup("later") != nil {
		t.Error("the snapshot shows later changes")
	}
	snapshot.Seal()
	if put(t, c, "unused"); unused.references != 0 || old.references != 1 {
		t.Errorf("a sealed snapshot holds %d and %d references, want 0 and 1", unused.references, old.references)
	}
	snapshot.Release()
	if c.Close(); old.references != 0 || current.references != 0 {
		t.Errorf("%d and %d references are left", old.references, current.references)
	}
}

func TestUpdatesOfOneNameTakeTurns(t *testing.T) {
	c := New()
	first, err := c.Update(t.Context(), "t")
	if err != nil {
		t.Fatal(err)
	}
	put(t, c, "other")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.Update(cancelled, "T"); !errors.Is(err, context.Canceled) {
		t.Errorf("the second update did not wait: %v", err)
	}
	first.End()
	put(t, c, "T")
}
