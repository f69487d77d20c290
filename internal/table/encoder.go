package table

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	unknownCode = -1
	// A source dictionary is translated entry by entry once its rows are this fraction of its entries.
	entriesPerRow = 16
	recentBits    = 9
)

// An encoder turns one worker's strings into codes of a column's dictionary.
type encoder struct {
	dictionary *dictionary

	source      *vector.Dictionary
	sourceRows  int     // seen since source last changed
	translation []int32 // from source's codes; empty until that pays
	recent      *[1 << recentBits]recentString

	out, flat, sourceCodes vector.Vector
	missing                []int32
}

// A recentString spares the map most short strings of a column that has few.
type recentString struct {
	head, tail uint64
	next       int32 // the code plus one, or 0 if the slot is empty
}

// encode returns the codes of v, with its NULLs. They are valid until the next call.
func (e *encoder) encode(v *vector.Vector) (*vector.Vector, error) {
	e.out.Reset(vector.KindInt32, v.Len)
	codes := vector.Values[int32](&e.out)
	if v.Dict != nil && e.shouldTranslate(v) {
		e.out.Valid = v.Valid
		return &e.out, e.translate(codes, v)
	}
	flat := compute.Flatten(&e.flat, v)
	e.out.Valid = flat.Valid
	return &e.out, e.encodeFlat(codes, flat)
}

func (e *encoder) shouldTranslate(v *vector.Vector) bool {
	if v.Dict != e.source {
		e.source, e.sourceRows, e.translation = v.Dict, 0, e.translation[:0]
	}
	e.sourceRows += v.Len
	if size := v.Dict.Values.Len; len(e.translation) == 0 && e.sourceRows*entriesPerRow >= size {
		e.translation = vector.Resize(e.translation, size)
		for i := range e.translation {
			e.translation[i] = unknownCode
		}
	}
	return len(e.translation) > 0
}

// translate looks up each entry of v's dictionary once, when a row first uses it.
func (e *encoder) translate(codes []int32, v *vector.Vector) error {
	sourceCodes := compute.Codes(&e.sourceCodes, v)
	compute.GatherRows(codes, e.translation, sourceCodes)
	if low, _ := kernels.MinMaxInt32(codes); low != unknownCode {
		return nil
	}
	e.missing = e.missing[:0]
	for row, code := range sourceCodes {
		if e.translation[code] == unknownCode && !v.IsNull(row) {
			e.translation[code] = 0
			e.missing = append(e.missing, code)
		}
	}
	err := e.dictionary.lookUp(e.translation, &v.Dict.Values, e.missing)
	compute.GatherRows(codes, e.translation, sourceCodes)
	return err
}

func recentSlot(view *vector.View) uint64 {
	const golden = 0x9e3779b97f4a7c15
	return (view.Head()*golden ^ view.Tail()) * golden >> (64 - recentBits)
}

func (e *encoder) encodeFlat(codes []int32, v *vector.Vector) error {
	if e.recent == nil && v.Len >= len(e.recent) {
		e.recent = new([1 << recentBits]recentString)
	}
	views := vector.Values[vector.View](v)
	missing := vector.Resize(e.missing, 2*len(views))[:0]
	for row := range views {
		view := &views[row]
		if e.recent != nil {
			if slot := &e.recent[recentSlot(view)]; slot.head == view.Head() && slot.tail == view.Tail() && slot.next > 0 {
				codes[row] = slot.next - 1
				continue
			}
		}
		if !v.IsNull(row) {
			missing = append(missing, int32(row))
		}
	}
	e.missing = missing
	if err := e.dictionary.lookUp(codes, v, append(missing[len(missing):], missing...)); err != nil || e.recent == nil {
		return err
	}
	for _, row := range missing {
		if view := &views[row]; view.Len() <= vector.MaxInline {
			e.recent[recentSlot(view)] = recentString{head: view.Head(), tail: view.Tail(), next: codes[row] + 1}
		}
	}
	return nil
}
