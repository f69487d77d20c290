package arrowfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/memory"
)

// maxExpansion is more than any of Arrow's codecs shrinks a buffer by.
const maxExpansion = 1 << 16

// A decoder drives Arrow's reader to chosen batches of a file. It is that reader's source of messages and its allocator.
type decoder struct {
	account *memory.Account
	file    *file
	handle  fileset.Handle
	records *ipc.Reader

	dictionaries int        // how many of the file's the reader has been given
	queue        []*message // what it is given next
	body         []byte
	reserved     int64
	failure      error // of the file or the budget, which Arrow would pass on as text
}

// begin starts over with a file's schema.
func (d *decoder) begin(f *file) (err error) {
	d.close()
	d.queue = []*message{f.schema}
	if d.records, err = ipc.NewReaderFromMessageReader(d, ipc.WithAllocator(d), ipc.WithEnsureNativeEndian(true)); err != nil {
		return fmt.Errorf("its schema is damaged or not supported: %w", err)
	}
	d.file = f
	return nil
}

// decode returns a morsel's record, whose buffers lie on the Go heap and are never reused.
func (d *decoder) decode(m morsel) (_ arrow.Record, err error) {
	if d.file != m.file || d.dictionaries > m.dictionaries {
		if err := d.begin(m.file); err != nil {
			return nil, err
		}
		if d.handle, err = m.file.Reopen(); err != nil {
			d.close()
			return nil, err
		}
	}
	d.queue = append(append(d.queue[:0], m.file.dictionaries[d.dictionaries:m.dictionaries]...), m.batch)
	if d.dictionaries = m.dictionaries; d.records.Next() {
		return d.records.Record(), nil
	}
	if err = d.failure; err == nil {
		err = damaged(fmt.Sprintf("the batch at byte %d: %v", m.batch.offset, d.records.Err()))
	}
	d.close()
	return nil, err
}

func (d *decoder) close() {
	d.handle.Close()
	memory.Free(d.account, d.body)
	d.account.Release(d.reserved)
	*d = decoder{account: d.account}
}

// Message implements ipc.MessageReader.
func (d *decoder) Message() (*ipc.Message, error) {
	if len(d.queue) == 0 {
		return nil, io.EOF
	}
	m := d.queue[0]
	if d.queue, d.body = d.queue[1:], d.body[:0]; m.kind != schemaMessage && m.bodySize > 0 {
		if d.failure = d.readBody(m); d.failure != nil {
			return nil, d.failure
		}
	}
	return ipc.NewMessage(arrowmemory.NewBufferBytes(m.metadata), arrowmemory.NewBufferBytes(d.body)), nil
}

func (d *decoder) readBody(m *message) (err error) {
	if int(m.bodySize) > cap(d.body) {
		memory.Free(d.account, d.body)
		if d.body, err = memory.Alloc[byte](d.account, int(m.bodySize)); err != nil {
			return err
		}
	}
	d.body = d.body[:m.bodySize]
	return d.handle.Fill(d.body, m.offset)
}

// Retain implements ipc.MessageReader.
func (*decoder) Retain() {}

// Release implements ipc.MessageReader.
func (*decoder) Release() {}

// Allocate implements Arrow's allocator, which can only fail by a panic. Arrow's reader recovers it.
func (d *decoder) Allocate(size int) []byte {
	if size < 0 || int64(size/maxExpansion) > d.file.Size {
		panic(errors.New("a buffer is larger than the file could hold"))
	}
	if d.failure = d.account.Reserve(int64(size)); d.failure != nil {
		panic(d.failure)
	}
	d.reserved += int64(size)
	return arrowmemory.NewGoAllocator().Allocate(size)
}

// Reallocate implements Arrow's allocator.
func (d *decoder) Reallocate(size int, old []byte) []byte {
	bytes := d.Allocate(size)
	copy(bytes, old)
	d.Free(old)
	return bytes
}

// Free implements Arrow's allocator.
func (d *decoder) Free(bytes []byte) {
	d.reserved -= int64(len(bytes))
	d.account.Release(int64(len(bytes)))
}
