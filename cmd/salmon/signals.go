package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const stoppingNotice = "stopping once the changes under way have ended; interrupt again to cut them off"

// echoTime is how long copies of one signal may keep coming: timeout, make and sudo
// each send their own, besides the one that goes to the whole process group.
const echoTime = 100 * time.Millisecond

// interrupts turns signals into the two ways in which an engine ends.
type interrupts struct {
	// stop is closed by the first signal, and ctx ended by the second.
	stop   chan struct{}
	ctx    context.Context
	cancel context.CancelFunc

	signals, hangups chan os.Signal
}

// catchInterrupts holds signals back until start is called.
func catchInterrupts() *interrupts {
	i := &interrupts{stop: make(chan struct{}), signals: make(chan os.Signal, 1), hangups: make(chan os.Signal, 1)}
	i.ctx, i.cancel = context.WithCancel(context.Background())
	signal.Notify(i.signals, os.Interrupt, syscall.SIGTERM)
	// A write to a closed pipe now merely fails. Unlike Ignore, this is not passed on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return i
}

// stopOnHangup has a closed terminal count as a first signal, though never as a second.
func (i *interrupts) stopOnHangup() {
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(i.hangups, syscall.SIGHUP)
	}
}

// start acts on signals, and calls stopping when it is ready for the second.
func (i *interrupts) start(stopping func()) {
	go func() {
		select {
		case <-i.signals:
		case <-i.hangups:
		case <-i.ctx.Done():
			return
		}
		close(i.stop)
		time.Sleep(echoTime)
		select {
		case <-i.signals:
		default:
		}
		go stopping()
		select {
		case <-i.signals:
			i.cancel()
			signal.Stop(i.signals) // a third ends salmon itself
		case <-i.ctx.Done():
		}
	}()
}

func (i *interrupts) release() { i.cancel() }
