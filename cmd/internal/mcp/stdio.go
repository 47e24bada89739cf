package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"regexp"
	"sync"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// MaxMessage is the most bytes that a client may send in one message.
const MaxMessage = 8 << 20

// ServeStdio serves one client until its input ends and its calls are answered.
func (s *Server) ServeStdio(in io.Reader, out, stderr io.Writer) error {
	stdio := server.NewStdioServer(s.core)
	// Calls wait for Lean, so a small pool would keep searches behind them.
	for _, option := range []server.StdioOption{server.WithWorkerPoolSize(100), server.WithQueueSize(1000)} {
		option(stdio)
	}
	stdio.SetErrorLogger(log.New(stderr, "mcl serve: ", 0))
	replies := &lineWriter{to: out}
	err := stdio.Listen(s.life, &boundedLines{from: bufio.NewReader(in), replies: replies, ended: func() { s.inputEnded.Store(true) }}, replies)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// A lineWriter keeps one message from landing inside another.
type lineWriter struct {
	lock sync.Mutex
	to   io.Writer
}

func (w *lineWriter) Write(line []byte) (int, error) {
	if isUnwanted(line) {
		return len(line), nil
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.to.Write(line)
}

// boundedLines passes on each line of at most MaxMessage bytes, and refuses a
// longer one without holding it in memory.
type boundedLines struct {
	from    *bufio.Reader
	replies io.Writer
	ended   func()
	line    []byte
	err     error
}

func (b *boundedLines) Read(buffer []byte) (int, error) {
	for len(b.line) == 0 {
		if b.err != nil {
			b.ended()
			return 0, b.err
		}
		b.next()
	}
	n := copy(buffer, b.line)
	b.line = b.line[n:]
	return n, nil
}

// idSpan is how near to either end of a message its id is looked for.
const idSpan = 200

func (b *boundedLines) next() {
	var line, tail []byte
	size := 0
	for b.err = bufio.ErrBufferFull; errors.Is(b.err, bufio.ErrBufferFull); {
		var piece []byte
		piece, b.err = b.from.ReadSlice('\n')
		if size += len(piece); size <= MaxMessage {
			line = append(line, piece...)
		} else {
			tail = append(tail[max(0, len(tail)-idSpan):], piece...)
		}
	}
	if size <= MaxMessage {
		b.line = line
		return
	}
	id := json.RawMessage("null")
	pattern := regexp.MustCompile(`"id"\s*:\s*(-?\d+|"[^"\\]*")`)
	for _, end := range [][]byte{tail[max(0, len(tail)-idSpan):], line[:idSpan]} {
		if found := pattern.FindSubmatch(end); found != nil && json.Valid(found[1]) {
			id = found[1]
		}
	}
	_, _ = fmt.Fprintf(b.replies, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"a message of %d bytes is over the limit of %d"}}`+"\n",
		id, protocol.INVALID_REQUEST, size, MaxMessage)
}
