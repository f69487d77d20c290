package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/pprof"
	"slices"
	"strconv"
	"syscall"
	"time"
)

var processStart = time.Now()

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// runEnginesApart repeats this command once for each engine.
func runEnginesApart(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, name := range []string{"oribi", "duckdb"} {
		child := exec.CommandContext(ctx, self, slices.Concat(os.Args[1:], []string{"--engine", name})...)
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		err = errors.Join(err, child.Run())
	}
	return err
}

// printPeakMemory reads /proc, as the peak that getrusage gives includes that
// of the parent process.
func printPeakMemory(engineName string) error {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return fmt.Errorf("peak memory is measured only on Linux: %w", err)
	}
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return errors.New("/proc/self/status has no VmHWM line")
	}
	kibibytes, err := strconv.Atoi(string(match[1]))
	fmt.Printf("Peak memory of the %s process: %d MiB\n\n", engineName, kibibytes>>10)
	return err
}

func startProfile(path string) (stop func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		file.Close()
	}, pprof.StartCPUProfile(file)
}
