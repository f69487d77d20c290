package arrowfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	magic        = "ARROW1"
	continuation = math.MaxUint32 // comes before the length of a message, except in the oldest streams
	wordSize     = 4
	maxBatchRows = math.MaxInt32
	maxNesting   = 64
)

// The kinds of message.
const (
	schemaMessage = iota + 1
	dictionaryMessage
	batchMessage
)

// The slots of Arrow's Message.fbs and Schema.fbs that are looked at.
const (
	messageKind, messageHeader, messageBodySize = 1, 2, 3
	schemaFields, schemaMetadata                = 1, 2
	fieldChildren, fieldMetadata                = 5, 6
	batchRows, batchBuffers, batchBufferCounts  = 0, 2, 4
	dictionaryBatch                             = 1
)

var errNotArrow = errors.New("it does not start with a schema, so it is damaged or of another format")

// A message is checked metadata, and where its body lies.
type message struct {
	kind             byte
	metadata         []byte
	offset, bodySize int64
	rows             int64              // of a batch
	decimals         map[int]types.Type // of a schema: see disguiseDecimals
}

func damaged(cause any) error { return fmt.Errorf("the file is damaged: %v", cause) }

// readMessages returns a schema and the messages that follow it.
func readMessages(from fileset.Handle, size int64) ([]*message, error) {
	s := &stream{from: from, end: size}
	if err := s.skipFileFrame(); err != nil {
		return nil, err
	}
	m, err := s.next()
	if err != nil || m == nil || m.kind != schemaMessage {
		return nil, errNotArrow
	}
	var messages []*message
	for ; m != nil; m, err = s.next() {
		if len(messages) > 0 && m.kind != dictionaryMessage && m.kind != batchMessage {
			return nil, damaged(fmt.Sprintf("the message before byte %d is no batch", m.offset))
		}
		messages = append(messages, m)
	}
	if err == nil && s.at < s.end {
		err = damaged(fmt.Sprintf("there is more after the end of its stream, at byte %d", s.at))
	}
	return messages, err
}

// A stream is the messages between two offsets of a file.
type stream struct {
	from    fileset.Handle
	at, end int64
}

func (s *stream) skip(size int64) error {
	if size < 0 || size > s.end-s.at {
		return damaged(fmt.Sprintf("it is cut short, or a length before byte %d is wrong", s.at))
	}
	s.at += size
	return nil
}

func (s *stream) read(size int64) ([]byte, error) {
	if err := s.skip(size); err != nil {
		return nil, err
	}
	bytes := make([]byte, size)
	return bytes, s.from.Fill(bytes, s.at-size)
}

func (s *stream) word() (uint32, error) {
	bytes, err := s.read(wordSize)
	if err != nil {
		return 0, err
	}
	return binary.LittleEndian.Uint32(bytes), nil
}

// skipFileFrame leaves out what the file format adds around a stream, if that is there.
func (s *stream) skipFileFrame() error {
	const trailerSize = wordSize + int64(len(magic))
	start, err := s.read(min(s.end, 2*wordSize))
	if err != nil || len(start) < len(magic) || string(start[:len(magic)]) != magic {
		s.at = 0
		return err
	}
	trailer, err := (&stream{from: s.from, at: max(s.end-trailerSize, 0), end: s.end}).read(trailerSize)
	if err != nil || string(trailer[wordSize:]) != magic {
		return errors.New("it does not end in " + magic + ", so it is cut short")
	}
	s.end -= trailerSize + int64(binary.LittleEndian.Uint32(trailer))
	for { // Some writers pad the start further.
		if word, err := s.word(); err != nil || word != 0 {
			s.at -= wordSize
			return err
		}
	}
}

// next returns nil at the end.
func (s *stream) next() (*message, error) {
	if s.at == s.end {
		return nil, nil
	}
	size, err := s.word()
	if size == continuation {
		size, err = s.word()
	}
	if err != nil || size == 0 {
		return nil, err
	}
	m := &message{}
	if m.metadata, err = s.read(int64(size)); err != nil {
		return nil, err
	}
	if m.offset = s.at; !m.parse() {
		return nil, damaged(fmt.Sprintf("the metadata before byte %d makes no sense", s.at))
	}
	return m, s.skip(m.bodySize)
}

// parse reads the metadata, and reports whether every count in it is one that its size allows.
func (m *message) parse() (ok bool) {
	defer func() { ok = recover() == nil && ok }() // The flatbuffers library has only Go's bounds checks.
	root := node{flatbuffers.Table{Bytes: m.metadata, Pos: flatbuffers.GetUOffsetT(m.metadata)}}
	m.kind, m.bodySize = root.GetByteSlot(slotOffset(messageKind), 0), root.GetInt64Slot(slotOffset(messageBodySize), 0)
	header := root.child(messageHeader)
	switch m.kind {
	case schemaMessage:
		room := len(m.metadata)
		if ok = header.fits(schemaFields, schemaMetadata, &room, maxNesting); ok {
			m.decimals = disguiseDecimals(header)
		}
		return ok
	case dictionaryMessage:
		header = header.child(dictionaryBatch)
	}
	_, buffers := header.list(batchBuffers)
	start, counts := header.list(batchBufferCounts)
	for i := range counts {
		if header.GetUint64(start+flatbuffers.UOffsetT(8*i)) > uint64(min(buffers, len(m.metadata))) {
			return false
		}
	}
	m.rows = header.GetInt64Slot(slotOffset(batchRows), 0)
	return 0 <= m.rows && m.rows <= maxBatchRows
}

// A node is a table of the metadata.
type node struct{ flatbuffers.Table }

func slotOffset(slot int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(wordSize + 2*slot) }

func (n node) child(slot int) node {
	return n.at(n.Pos + flatbuffers.UOffsetT(n.Offset(slotOffset(slot))))
}

func (n node) at(reference flatbuffers.UOffsetT) node {
	return node{flatbuffers.Table{Bytes: n.Bytes, Pos: n.Indirect(reference)}}
}

func (n node) list(slot int) (start flatbuffers.UOffsetT, length int) {
	offset := flatbuffers.UOffsetT(n.Offset(slotOffset(slot)))
	if offset == 0 {
		return 0, 0
	}
	return n.Vector(offset), n.VectorLen(offset)
}

// fits reports whether the fields below a schema or a field, and their metadata, are no more than there is room for.
func (n node) fits(fieldsSlot, metadataSlot int, room *int, depth int) bool {
	start, fields := n.list(fieldsSlot)
	_, pairs := n.list(metadataSlot)
	if *room -= fields + pairs; *room < 0 || depth == 0 {
		return false
	}
	for i := range fields {
		if !n.at(start+flatbuffers.UOffsetT(wordSize*i)).fits(fieldChildren, fieldMetadata, room, depth-1) {
			return false
		}
	}
	return true
}
