package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"time"

	"github.com/peterh/liner"

	"github.com/oribi-db/oribi/internal/sql"
)

// shell reads statements from the terminal until it is told to stop.
func (c *client) shell(ctx context.Context) error {
	editor := liner.NewLiner()
	defer editor.Close()
	editor.SetCtrlCAborts(true)
	editor.SetMultiLineMode(true)
	fmt.Println("End each statement with a semicolon. Ctrl-C stops a query; Ctrl-D or exit leaves.")
	for {
		script, err := readScript(editor)
		switch {
		case errors.Is(err, io.EOF):
			fmt.Println()
			return nil
		case errors.Is(err, liner.ErrPromptAborted):
		case err != nil:
			return err
		case strings.TrimSpace(script) != "":
			editor.AppendHistory(strings.ReplaceAll(script, "\n", " "))
			c.runInterruptibly(ctx, script)
		}
	}
}

// readScript reads lines until they leave no statement open.
func readScript(editor *liner.State) (string, error) {
	script, err := editor.Prompt("oribi> ")
	if slices.Contains([]string{"exit", "quit", `\q`}, strings.ToLower(strings.Trim(script, " .;"))) {
		return "", io.EOF
	}
	for err == nil && !sql.Complete(script) {
		var line string
		line, err = editor.Prompt("   ... ")
		script += "\n" + line
	}
	return script, err
}

func (c *client) runInterruptibly(ctx context.Context, script string) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	start := time.Now()
	if err := c.runScript(ctx, script); err != nil {
		printError(os.Stderr, err)
		return
	}
	fmt.Fprintf(os.Stderr, "(%.3f s)\n", time.Since(start).Seconds())
}
