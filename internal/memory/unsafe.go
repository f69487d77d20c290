package memory

import "unsafe"

// Cast views the bytes of a slice as values of another type, dropping any remainder.
// Neither type may hold pointers, and the slice must be aligned for To.
func Cast[To, From any](values []From) []To {
	n := len(values) * sizeOf[From]() / sizeOf[To]()
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), n)
}

// AsString views bytes as a string. The bytes must not change while the string is in use.
func AsString(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// AsBytes views a string as bytes, which must not be written.
func AsBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func sizeOf[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}
