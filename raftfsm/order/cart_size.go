package order

// BytesOf is about how much room some lines take: their text, and a little for each line, option group and choice.
// An apply decides by it, so it does not ask the codec, whose sizes may change with a release.
func BytesOf(lines []CartLine) int64 {
	const perLine, perOption = 32, 8
	size := 0
	for i := range lines {
		line := &lines[i]
		size += perLine + len(line.RestaurantID) + len(line.ItemID) + len(line.Note)
		for _, selection := range line.Options {
			size += perOption + len(selection.Group)
			for _, choice := range selection.Choices {
				size += perOption + len(choice)
			}
		}
	}
	return int64(size)
}
