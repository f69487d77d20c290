//go:build !amd64 || purego

package kernels

const noAssembly = "kernels: this build has no assembly"

func hasAVX2() bool { return false }
