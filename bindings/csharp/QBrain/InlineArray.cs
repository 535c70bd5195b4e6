#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace QBrain
{
    /// <summary>Copies the fixed-size arrays inside C structs to and from lists.</summary>
    internal static class InlineArray
    {
        public static T[] Read<T>(int length, Func<int, T> load) =>
            Enumerable.Range(0, length).Select(load).ToArray();

        public static void Write<T>(int length, IReadOnlyList<T> items, string name, Action<int, T> store)
            where T : struct
        {
            if (Guard.NotNull(items, name).Count > length)
            {
                throw Guard.Argument($"{name} has {items.Count} entries; the most is {length}");
            }
            for (int i = 0; i < length; i++)
            {
                store(i, i < items.Count ? items[i] : default);
            }
        }
    }
}
