// Package catalog names the tables and views of a database.
//
//	Catalog: name -> Entry        a statement reads through a Snapshot,
//	                              and changes one name through an Update
//
// An entry never changes. A statement that writes builds a whole new entry and
// puts it in place in one step, so one that fails changes nothing, and readers
// never wait. Each holder of an entry keeps its rows alive. Names ignore case.
package catalog

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// A Catalog is safe for concurrent use.
type Catalog struct {
	mu       sync.Mutex
	entries  map[string]*Entry
	updating map[string]chan struct{} // closed when the name's update ends
	open     map[*Snapshot]struct{}   // those that may still look names up
}

// New returns an empty catalog.
func New() *Catalog {
	return &Catalog{entries: map[string]*Entry{}, updating: map[string]chan struct{}{}, open: map[*Snapshot]struct{}{}}
}

// Names returns the name of every entry, in order.
func (c *Catalog) Names() []string {
	c.mu.Lock()
	names := make([]string, 0, len(c.entries))
	for _, entry := range c.entries {
		names = append(names, entry.Name)
	}
	c.mu.Unlock()
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(keyOf(a), keyOf(b)) })
	return names
}

// IndexedTables returns the name of each index's table, by the index's name in lower case.
func (c *Catalog) IndexedTables() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	tables := map[string]string{}
	for _, entry := range c.entries {
		for _, index := range entry.Indexes {
			tables[keyOf(index.Name)] = entry.Name
		}
	}
	return tables
}

// Close drops every entry. No statement may be running.
func (c *Catalog) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry := range c.entries {
		entry.release()
	}
	clear(c.entries)
}

func keyOf(name string) string { return strings.ToLower(name) }

// An Update is the sole right to change what one name stands for.
type Update struct {
	// Entry is what the name stood for when the update began, or nil.
	Entry *Entry

	catalog *Catalog
	key     string
}

// Update waits until no other statement is changing name. The caller must call End.
func (c *Catalog) Update(ctx context.Context, name string) (*Update, error) {
	key := keyOf(name)
	for {
		c.mu.Lock()
		ended, busy := c.updating[key]
		if !busy {
			defer c.mu.Unlock()
			c.updating[key] = make(chan struct{})
			return &Update{Entry: c.entries[key], catalog: c, key: key}, nil
		}
		c.mu.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Put makes the name stand for entry, or for nothing if it is nil. The catalog
// takes over the caller's reference to the entry's rows.
func (u *Update) Put(entry *Entry) {
	c := u.catalog
	c.mu.Lock()
	for snapshot := range c.open {
		snapshot.pin(u.key)
	}
	old := c.entries[u.key]
	if c.entries[u.key] = entry; entry == nil {
		delete(c.entries, u.key)
	}
	c.mu.Unlock()
	old.release()
}

// End lets the next statement change the name.
func (u *Update) End() {
	c := u.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.updating[u.key])
	delete(c.updating, u.key)
}

// A Snapshot shows the catalog as it was at one moment. Rather than copy the
// catalog, it is handed each entry that is replaced while it is open.
type Snapshot struct {
	catalog *Catalog
	pinned  map[string]*Entry // nil for a name that stood for nothing
}

// Snapshot returns the catalog as it is now. The caller must call Release.
func (c *Catalog) Snapshot() *Snapshot {
	s := &Snapshot{catalog: c, pinned: map[string]*Entry{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open[s] = struct{}{}
	return s
}

// Lookup returns an entry, whose rows live until Release, or nil.
func (s *Snapshot) Lookup(name string) *Entry {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	return s.pin(keyOf(name))
}

func (s *Snapshot) pin(key string) *Entry {
	entry, pinned := s.pinned[key]
	if !pinned {
		entry = s.catalog.entries[key]
		entry.retain()
		s.pinned[key] = entry
	}
	return entry
}

// Seal promises that no more names will be looked up, so that a long query does
// not keep alive the tables that are dropped while it runs.
func (s *Snapshot) Seal() {
	s.catalog.mu.Lock()
	defer s.catalog.mu.Unlock()
	delete(s.catalog.open, s)
}

// Release lets go of the snapshot's entries.
func (s *Snapshot) Release() {
	s.Seal()
	for _, entry := range s.pinned {
		entry.release()
	}
	s.pinned = nil
}
