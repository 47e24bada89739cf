package daemon

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/presence"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

// codeDaemonStuck means that the daemon did not stop when asked.
const codeDaemonStuck = "daemon_stuck"

// CodeDied means that the daemon ended before it answered. The request may have taken effect, so repeat it with its idempotency key.
const CodeDied = "daemon_died"

// errAbsent means that no daemon took the request, so it had no effect.
var errAbsent = errors.New("no daemon is running")

// exchange sends one greeting and relays the streams until the answer comes.
func exchange(ctx context.Context, root workspace.Root, greeting hello, streams porcelain.Streams) (frame, error) {
	socket, err := presence.SocketPath(root)
	if err != nil {
		return frame{}, errAbsent
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return frame{}, errAbsent
	}
	c := newConnection(conn)
	defer func() { _ = c.Close() }()
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	greeting.Build = build()
	if c.send(greeting) != nil {
		return frame{}, errAbsent
	}
	for accepted := false; ; {
		var next frame
		err := c.decoder.Decode(&next)
		switch {
		case ctx.Err() != nil:
			return frame{}, ctx.Err()
		case next.OtherBuild || err != nil && !accepted:
			return frame{}, errAbsent
		case err != nil:
			return frame{}, object.Errorf(object.Unknown, CodeDied, "the daemon stopped before it answered").
				WithRemedy("run the command again; the store is intact").WithRetry()
		case next.Error != nil:
			return frame{}, next.Error
		case next.Done:
			return next, nil
		}
		accepted = true
		if err := relay(c, next, streams); err != nil {
			return frame{}, err
		}
	}
}

func relay(c *connection, next frame, streams porcelain.Streams) (err error) {
	switch {
	case next.WantInput && streams.Stdin == nil:
		_ = c.send(input{End: true}) // a lost connection shows at the next read
	case next.WantInput:
		// Answers must keep flowing while this waits for the next line.
		go func() {
			buffer := make([]byte, 256<<10)
			n, err := streams.Stdin.Read(buffer)
			_ = c.send(input{buffer[:n], err != nil})
		}()
	case len(next.Stdout) > 0 && streams.Stdout != nil:
		_, err = streams.Stdout.Write(next.Stdout)
	case len(next.Stderr) > 0 && streams.Stderr != nil:
		_, _ = streams.Stderr.Write(next.Stderr)
	}
	return err
}

// startPatience covers a daemon of another build that is finishing its requests.
const startPatience = 20 * time.Second

// exchangeOrStart is exchange with a daemon that it starts if need be.
func exchangeOrStart(ctx context.Context, root workspace.Root, greeting hello, streams porcelain.Streams) (frame, error) {
	exited := make(chan error, 1)
	exited <- nil
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline); time.Sleep(4 * time.Millisecond) {
		if answer, err := exchange(ctx, root, greeting, streams); !errors.Is(err, errAbsent) {
			return answer, err
		}
		select {
		case failure := <-exited:
			if failure != nil || start(root, exited) != nil {
				return frame{}, errAbsent
			}
		default:
		}
	}
	return frame{}, errAbsent
}

// start launches a daemon. One that finds another running exits at once, without error.
func start(root workspace.Root, exited chan<- error) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(program, "daemon", "run", "--store", string(root))
	command.Dir, command.SysProcAttr = presence.TempDir(), presence.Detached()
	if err := command.Start(); err != nil {
		return err
	}
	go func() {
		err := command.Wait()
		time.Sleep(100 * time.Millisecond) // give the one that won time to listen
		exited <- err
	}()
	return nil
}

// Inspect returns the status of a store's daemon.
func Inspect(ctx context.Context, root workspace.Root) (Status, error) {
	answer, err := exchange(ctx, root, hello{Operation: opStatus}, porcelain.Streams{})
	if errors.Is(err, errAbsent) {
		return Status{}, nil
	}
	return answer.Status, err
}

// Stop ends a store's daemon, waits until it has let go, and returns what it was.
func Stop(ctx context.Context, root workspace.Root) (Status, error) {
	answer, err := exchange(ctx, root, hello{Operation: opStop}, porcelain.Streams{})
	if errors.Is(err, errAbsent) {
		return Status{}, nil
	} else if err != nil {
		return Status{}, err
	}
	for deadline := time.Now().Add(startPatience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if lock, _ := presence.Lock(answer.Status.Socket + ".lock"); lock != nil {
			_ = os.Remove(lock.Name())
			return answer.Status, lock.Close()
		}
		if now, err := Inspect(ctx, root); err == nil && now.Running && now.PID != answer.Status.PID {
			return answer.Status, nil // a client has started the next one
		}
	}
	return answer.Status, object.Errorf(object.Unknown, codeDaemonStuck, "the daemon is still running").
		WithRemedy("end process %d; the store survives that", answer.Status.PID)
}

// Keep keeps a store's daemon running until ctx ends, and restarts it if it dies.
func Keep(ctx context.Context, root workspace.Root) {
	for ctx.Err() == nil {
		if _, err := exchangeOrStart(ctx, root, hello{Operation: opHold}, porcelain.Streams{}); errors.Is(err, errAbsent) || !root.Exists() {
			return
		}
		time.Sleep(time.Second)
	}
}
