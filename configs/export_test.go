package configs

// Age makes the files due to be read again.
func (i *Identity) Age() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.readAt = i.readAt.Add(-rereadAfter)
}
