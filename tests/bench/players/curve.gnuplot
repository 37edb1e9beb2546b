# gnuplot -c curve.gnuplot ROWS PICTURE, where ROWS is the file that PLAYERS_BENCH_CURVE named.
set terminal pngcairo size 720,400 font "sans,11"
set output ARG2
set title "Processor time per client and tick, in spread"
set xlabel "players, with four wandering critters each"
set ylabel "microseconds"
set xrange [0:2100]
set yrange [0:*]
set offsets 0, 0, 6, 0
set grid ytics
set border 3
set tics nomirror
plot ARG1 using 1:2 with linespoints linewidth 2 pointtype 7 linecolor "#1f6fb2" title "Terrane", \
     ARG1 using 1:3 with linespoints linewidth 2 pointtype 7 linecolor "#777777" title "the same datagrams, and nothing else"
