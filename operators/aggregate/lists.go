package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// numberLists keeps each group's values, as orderedIntegers and in no order, in a
// chain of chunks that grow with the group.
//
//	chunk  | where the chunk before it ends | that one's length | values ... |
type numberLists struct {
	perGroup[numberList]
	words   []int64
	ordered vector.Vector
}

// A numberList describes a group's last chunk.
type numberList struct {
	end, length int64 // of the values in it
	room        int64
	count       int64 // in all chunks
}

const (
	chunkHeader              = 2
	firstChunk, longestChunk = 2, 1024
)

func (l *numberLists) resize(n int) error {
	if n == 0 {
		l.words = l.words[:0]
	}
	return l.perGroup.resize(n)
}

func (l *numberLists) addChunk(list *numberList) (err error) {
	start, room := int64(len(l.words)), min(max(list.count, firstChunk), longestChunk)
	if l.words, err = memory.Grow(l.account, l.words, int(start+chunkHeader+room)); err != nil {
		return err
	}
	l.words[start], l.words[start+1] = list.end, list.length
	list.end, list.length, list.room = start+chunkHeader, 0, room
	return nil
}

func (l *numberLists) add(list *numberList, values []int64) error {
	for len(values) > 0 {
		if list.length == list.room {
			if err := l.addChunk(list); err != nil {
				return err
			}
		}
		n := int64(copy(l.words[list.end:][:list.room-list.length], values))
		list.end, list.length, list.count, values = list.end+n, list.length+n, list.count+n, values[n:]
	}
	return nil
}

// chunks iterates over a group's values.
func (l *numberLists) chunks(group int32) func(yield func([]int64) bool) {
	return func(yield func([]int64) bool) {
		for end, length := l.states[group].end, l.states[group].length; length > 0 && yield(l.words[end-length:end]); {
			header := end - length - chunkHeader
			end, length = l.words[header], l.words[header+1]
		}
	}
}

func (l *numberLists) update(in *rows) error {
	values := vector.Values[int64](orderedIntegers(&l.ordered, in.as(0, widestKind(in.spec.types[0]))))
	if len(l.states) == 1 {
		return l.add(&l.states[0], values)
	}
	for i, group := range in.groups() {
		list := &l.states[group]
		if list.length == list.room {
			if err := l.addChunk(list); err != nil {
				return err
			}
		}
		l.words[list.end] = values[i]
		list.end, list.length, list.count = list.end+1, list.length+1, list.count+1
	}
	return nil
}

func (l *numberLists) combine(into []int32, from accumulator, groups []int32) error {
	for i, group := range into {
		for values := range from.(*numberLists).chunks(groups[i]) {
			if err := l.add(&l.states[group], values); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachGroup calls visit for those of some groups that have values, with the group's place among them and a copy of its values.
func (l *numberLists) eachGroup(groups []int32, visit func(i int, values []int64)) error {
	var most int64
	for _, group := range groups {
		most = max(most, l.states[group].count)
	}
	scratch, err := memory.Alloc[int64](l.account, int(most))
	defer memory.Free(l.account, scratch)
	for i := 0; i < len(groups) && err == nil; i++ {
		n := 0
		for values := range l.chunks(groups[i]) {
			n += copy(scratch[n:], values)
		}
		if n > 0 {
			visit(i, scratch[:n])
		}
	}
	return err
}
