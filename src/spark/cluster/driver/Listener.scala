package org.apache.spark.rddsh

import org.apache.spark._
import org.apache.spark.scheduler._

/** Passes on what rddsh's history needs of Spark's events. */
final class Listener extends SparkListener {
  import Wire.send

  override def onJobStart(job: SparkListenerJobStart): Unit = {
    Listener.openJobs.add(job.jobId)
    val stages = job.stageInfos.sortBy(_.stageId).map { stage =>
      val rdds = stage.rddInfos.sortBy(_.id).map { rdd =>
        (rdd.id, rdd.callSite.takeWhile(_ != ' '), rdd.parentIds, rdd.numPartitions, rdd.storageLevel.isValid)
      }
      (stage.stageId, stage.shuffleDepId, stage.parentIds, stage.numTasks, stage.rddInfos.head.id, rdds)
    }
    val site = Option(job.properties).flatMap(all => Option(all.getProperty(Shell.SiteKey))).map(_.toInt)
    send("JobStarted", "id" -> job.jobId, "site" -> site, "time" -> job.time, "stages" -> stages)
  }

  override def onStageSubmitted(stage: SparkListenerStageSubmitted): Unit =
    send("StageSubmitted", "id" -> stage.stageInfo.stageId, "tasks" -> stage.stageInfo.numTasks)

  /** `Resubmitted` is a second report on a task that had succeeded. */
  override def onTaskEnd(task: SparkListenerTaskEnd): Unit = if (task.reason != Resubmitted) {
    val (info, metrics) = (task.taskInfo, Option(task.taskMetrics).getOrElse(executor.TaskMetrics.empty))
    val (written, fetched, input) = (metrics.shuffleWriteMetrics, metrics.shuffleReadMetrics, metrics.inputMetrics)
    val (status, error) = task.reason match {
      case Success => ("Succeeded", None)
      case _: TaskKilled | _: TaskCommitDenied => ("Killed", None)
      case failure: FetchFailed => ("FetchFailed", Some(failure.message))
      case failure: ExceptionFailure => ("Failed", Some(s"${failure.className}: ${failure.description}"))
      case failure: TaskFailedReason => ("Failed", Some(failure.toErrorString))
    }
    send("TaskEnded", "stage" -> task.stageId, "partition" -> info.partitionId, "stage_attempt" -> task.stageAttemptId,
      "attempt" -> info.attemptNumber, "status" -> status, "error" -> error.map(String.valueOf(_).takeWhile(_ != '\n').take(300)),
      "executor" -> info.executorId, "is_speculative" -> info.speculative, "start" -> info.launchTime, "end" -> info.finishTime,
      "records" -> written.recordsWritten, "bytes" -> written.bytesWritten, "run_millis" -> metrics.executorRunTime,
      "gc_millis" -> metrics.jvmGCTime, "read_records" -> (fetched.recordsRead + input.recordsRead),
      "read_bytes" -> (fetched.totalBytesRead + input.bytesRead), "spilled_bytes" -> metrics.diskBytesSpilled)
  }

  override def onJobEnd(job: SparkListenerJobEnd): Unit = {
    send("JobEnded", "id" -> job.jobId, "time" -> job.time, "succeeded" -> (job.jobResult == JobSucceeded))
    Listener.openJobs.remove(job.jobId)
  }

  override def onExecutorAdded(added: SparkListenerExecutorAdded): Unit =
    send("ExecutorAdded", "name" -> added.executorId, "cores" -> added.executorInfo.totalCores, "time" -> added.time)

  override def onExecutorRemoved(removed: SparkListenerExecutorRemoved): Unit =
    send("ExecutorRemoved", "name" -> removed.executorId, "reason" -> String.valueOf(removed.reason), "time" -> removed.time)
}

object Listener {
  private val openJobs = java.util.concurrent.ConcurrentHashMap.newKeySet[Int]
  private val PatienceMillis = 1000

  /** The scheduler wakes the caller of a job that fails before it tells listeners. */
  def waitForJobsToEnd(): Unit = {
    val deadline = System.currentTimeMillis + PatienceMillis
    while (!openJobs.isEmpty && System.currentTimeMillis < deadline) Thread.sleep(2)
    openJobs.clear()
  }
}
